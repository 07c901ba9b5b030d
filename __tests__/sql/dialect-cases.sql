-- One case a line. Expressions alone are selected. The table t is in dialect-cases.ts.
-- The local lake must print what Trino does, or fail where Trino fails. After "~" it must say that it cannot.

-- Arithmetic
7 / 2, -7 / 2, 7 % 3, -7 % 3, 7 % -3, mod(7, 4), 2 + 3 * 4, -(2 - 5), +3, 1 - -1
7.0 / 2, 1.0 / 3, 2.00 / 3, -2.00 / 3, 1 / 3.000, 10.5 / 0.25, 0.5 / 1000, 1.5 / -2, 100.0 * 1 / 3
1.5 + 2.25, 1.5 - 2.25, 1.5 * 2.25, 5.5 % 2, -5.5 % 2.25, 0.1 + 0.2, .5, 5., 00.50, 0.0, -0.5
typeof(1), typeof(3000000000), typeof(1.50), typeof(1e0), typeof(1.5 * 2.25), typeof(1 / 3.0), typeof(1.5 + 1), typeof(5.5 % 2), typeof(0.05), typeof(0.0), typeof(-2147483648), typeof(00.50)
7e0 / 2, 1e0 / 0, -1e0 / 0, 0e0 / 0, 5.5e0 % 2, -5.5e0 % 2, 1e0 % 0, 0.1e0 + 0.2e0, 1e308 * 10, 1.5 * 2e0
1e7, 9999999e0, 1e-3, 9.99e-4, 1e21, 1.2345678901234567e25, -1.5e-10, 100e0, -0e0, 1234567.125e0, 4.9e-320
REAL '1.1', REAL '1.5' * 2, REAL '1e10', REAL '1.5' + 1.25, CAST(REAL '1.1' AS double), REAL '1' / 3
1 / 0
1 % 0
1.5 / 0
1.5 % 0.0
2147483647 + 1
9223372036854775807 + 1
9223372036854775808
TINYINT '127' + TINYINT '1'
abs(-2147483648)
9223372036854775807, -9223372036854775808, 9007199254740993, 2147483647 + BIGINT '1', 9007199254740993 / 1
DECIMAL '12345678901234567890123456789.123456789', DECIMAL '99999999999999999999999999999999999999', 123456789012345678.12 * 1000.001
DECIMAL '12345678901234567890.12' / 7, CAST(1 AS decimal(38,10)) / 3, CAST(2 AS decimal(20,10)) / CAST(3 AS decimal(20,10))
CAST(9999999999999999.99 AS decimal(18,2)) * CAST(9999999999999999.99 AS decimal(18,2)), CAST(9999999999999999.99 AS decimal(18,2)) + CAST(9999999999999999.99 AS decimal(18,2))
DECIMAL '99999999999999999999999999999999999999' + 1
NULL + 1, 1 / NULL, NULL / 0, 1.5 * NULL, NULL
-NULL
'1' + 1
true + 1
SELECT i / 2, i % 2, m / 3, m * i, d / i, m / i, b / 7, m + d, i * 1.0 / 3, 100.0 * i / 7 FROM t ORDER BY id
SELECT 10 / (i - 1) FROM t
SELECT CASE WHEN i = 1 THEN 0 ELSE 10 / (i - 1) END, try(10 / (i - 1)), 10 / nullif(i - 1, 0), if(i <> 1, m / (i - 1)) FROM t ORDER BY id
SELECT id FROM t WHERE i <> 1 AND 10 / (i - 1) > 0 ORDER BY id
SELECT ((((m / i) / i) / (m / i + 1)) / ((m / i) / 0.5 + 2)) / i FROM t ORDER BY id

-- Mathematics
round(2.5), round(-2.5), round(2.5e0), round(-2.5e0), round(3.5e0), round(1.26, 1), round(9.99, 1), round(1.5, 3), round(155.5, -1), round(7), round(155, -1)
round(1.005e0, 2), round(2.675e0, 2), round(0.125e0, 2), round(-0.125e0, 2), round(1234.5678e0, -2), round(1e300, 2), round(nan()), round(REAL '1.25', 1)
floor(1.5), ceil(1.5), ceiling(-1.5), floor(-1.5e0), ceil(9.9), floor(3), truncate(-1.7), truncate(1.7e0), truncate(1.789, 2), floor(0.5)
abs(-1.50), abs(-3), abs(-2e0), sign(-2), sign(1.5), sign(-0.1e0), sign(0), sign(nan())
sqrt(4), sqrt(-1), ln(0), ln(-1), ln(1), log10(1000), log2(8), log(2, 8), exp(0), cbrt(27), power(2, 10), pow(2, -1), power(-8, 0.5), power(0, -1)
pi(), e(), sin(0), cos(0), tan(0), asin(2), acos(1), atan(0), atan2(0, 1), degrees(pi()), radians(180), tanh(0), sinh(0), cosh(0), sin(infinity())
is_nan(nan()), is_finite(1), is_infinite(-infinity()), random() < 1, rand(1), random(5) BETWEEN 0 AND 4
width_bucket(5.5, 0, 10, 5), width_bucket(-1, 0, 10, 5), width_bucket(10, 0, 10, 5), width_bucket(3, 10, 0, 5)
bitwise_and(12, 10), bitwise_or(12, 10), bitwise_xor(12, 10), bitwise_not(5)
greatest(1, 2, 3), least(1, 2.5), greatest(1, NULL), least(NULL, 'a'), greatest('a', 'B'), greatest(DATE '2020-01-01', TIMESTAMP '2019-01-01 00:00:00')
SELECT count(*) FROM UNNEST(sequence(1, 200)) u(n) WHERE nullif(random(2), 0) = 0

-- Casts
CAST(2.5e0 AS int), CAST(3.5e0 AS bigint), CAST(-2.5e0 AS int), CAST(2.5 AS int), CAST(-2.5 AS bigint), CAST(true AS int), CAST(2 AS boolean), CAST(0.0 AS boolean), CAST(true AS double)
CAST(1.005e0 AS decimal(5,2)), CAST(2.675e0 AS decimal(5,2)), CAST(1e-7 AS decimal(10,8)), CAST(1.255 AS decimal(5,2)), CAST(1e20 AS decimal(38,2)), CAST(1.5 AS decimal), CAST(0.1e0 AS decimal(38,20)), CAST(4e-9 AS decimal(5,2)), CAST(6e-9 AS decimal(5,2))
CAST(1000 AS decimal(3,1))
CAST(3000000000 AS int)
CAST(nan() AS int)
CAST(1.5e0 AS varchar), CAST(100e0 AS varchar), CAST(0e0 AS varchar), CAST(-0.00123e0 AS varchar), CAST(1e22 AS varchar), CAST(123456789.125e0 AS varchar), CAST(nan() AS varchar), CAST(-infinity() AS varchar), CAST(REAL '1.1' AS varchar)
CAST(0.50 AS varchar), CAST(-0.5 AS varchar), CAST(12 AS varchar), CAST(true AS varchar), CAST(DATE '2020-01-02' AS varchar), CAST(TIMESTAMP '2020-01-02 03:04:05' AS varchar), CAST('abcdef' AS varchar(3)), CAST(NULL AS varchar)
CAST(12345 AS varchar(3))
CAST('12' AS int), CAST('+12' AS bigint), CAST('1.255' AS decimal(5,2)), CAST(' 1.5 ' AS double), CAST('1e3' AS double), CAST('NaN' AS double), CAST('-Infinity' AS double), CAST('1.5d' AS double), CAST('TRUE' AS boolean), CAST('0' AS boolean)
CAST('1.5' AS int)
CAST('abc' AS double)
try_cast('1.5' AS int), try_cast('' AS int), try_cast('1e3' AS int), try_cast('0x1F' AS int), try_cast('1_000' AS int), try_cast('3000000000' AS int), try_cast('yes' AS boolean), try_cast(' true' AS boolean), try_cast('inf' AS double), try_cast('nan' AS double), try_cast('' AS double), try_cast('1,5' AS double)
try_cast(' 12 ' AS int), try_cast(' 12' AS bigint), try_cast(' 1.5 ' AS decimal(5,2)), try_cast('1e2' AS decimal(5,2)), try_cast('.5' AS decimal(5,2)), try_cast('5.' AS decimal(5,2)), try_cast('' AS decimal(5,2)), try_cast('1234' AS decimal(5,2))
try_cast(1 / 0 AS varchar)
CAST('2020-01-02' AS date), CAST(' 2020-1-2 ' AS date), date('2020-01-02'), date(TIMESTAMP '2020-01-02 23:59:59.999'), CAST(DATE '2020-01-02' AS timestamp)
try_cast('2020-01-02 03:04:05' AS date), try_cast('2020/01/02' AS date), try_cast('2020-02-30' AS date), try_cast('20200102' AS date), try_cast('infinity' AS date), try_cast('2020-01-02T00:00:00' AS date)
CAST('2020-01-02' AS timestamp), CAST('2020-01-02 03:04' AS timestamp), CAST('2020-1-2 3:4:5' AS timestamp), CAST('2020-01-02 03:04:05.6789' AS timestamp), CAST('2020-12-31 23:59:59.9996' AS timestamp), CAST('1960-01-01 00:00:00.0005' AS timestamp)
try_cast('2020-01-02T03:04:05' AS timestamp), try_cast('2020-01-02T03:04:05Z' AS timestamp), try_cast('2020-01-02 24:00:00' AS timestamp), try_cast('2020-01-02 03:04:05 UTC' AS timestamp), try_cast('2020-01-02 03:04:05+02:00' AS timestamp), try_cast(' 2020-01-02' AS timestamp), try_cast('2020-01-02 03:04:05 ' AS timestamp)
CAST(TIMESTAMP '2020-01-02 03:04:05.678' AS timestamp(0)), CAST(TIMESTAMP '2020-01-02 03:04:05.678' AS timestamp(6)), TIMESTAMP '2020-01-02 03:04:05.123456', TIMESTAMP '2020-01-02 03:04:05.1', TIMESTAMP '2020-01-02'
CAST(1 AS date)
CAST(DATE '2020-01-01' AS bigint)
CAST(1 AS string)
CAST(1 AS float)
CAST(ARRAY[1] AS varchar)
CAST(ARRAY['1', NULL] AS array(int)), CAST(ARRAY[1.5e0] AS array<varchar>), CAST(map(ARRAY['1'], ARRAY[2.5]) AS map(int, int)), CAST(ROW(1, 'a') AS row(x double, y varchar)), CAST(NULL AS row(x int)), CAST(ARRAY[ARRAY[1], NULL] AS array(array(varchar)))
CAST(CAST(ROW(1, 2) AS row(a int, b int)) AS row(b int, a int)).a
~ CAST('a' AS char(3))
~ TIME '01:02:03'
~ TIMESTAMP '2020-01-02 03:04:05.123456789'

-- Conditions
1 = 1.0, 1 < 1.5e0, 'a' < 'B', 'a' = 'a ', NULL = NULL, NULL IS NULL, 1 IS NOT NULL, 1 IS DISTINCT FROM NULL, NULL IS NOT DISTINCT FROM NULL, 1 != 2, true > false
nan() = nan(), nan() > 1, 1 < nan(), nan() <> nan(), nan() >= 1e0, nan() < 1, nan() BETWEEN 0 AND infinity(), nan() > NULL, nan() IS DISTINCT FROM nan(), nan() IN (1, nan())
1 IN (1, NULL), 2 IN (1, NULL), 2 NOT IN (1, NULL), 1.0 IN (1, 2), 2 BETWEEN 1 AND 3, 2 NOT BETWEEN 3 AND NULL, NULL AND false, NULL OR true, NOT NULL, NOT 1 = 2 AND true
(1, 'a') = (1, 'a'), (1, NULL) = (1, NULL), (1, NULL) = (2, NULL), (1, 2) <> (1, 3), (1, 2) IN ((1, 2), (3, 4)), (1, 2) < (1, 3), ARRAY[1, 2] = ARRAY[1, 2.0], ARRAY[1] < ARRAY[1, 0]
~ ARRAY[1, NULL] = ARRAY[1, NULL]
'1' = 1
1 IN ('1')
DATE '2020-01-01' = '2020-01-01'
SELECT id FROM t WHERE ts > '2020-01-01'
SELECT id FROM t WHERE i
coalesce(1, 'a')
coalesce(1)
CASE WHEN true THEN 1 ELSE 'a' END
coalesce(NULL, 1, 2.50), nullif(1, 1), nullif(1, 2.5), if(false, 1), if(NULL, 1, 2), CASE 2 WHEN 1 THEN 'a' WHEN 2 THEN 'b' END, CASE NULL WHEN NULL THEN 1 ELSE 0 END, CASE WHEN true THEN 1 ELSE 2.55 END, coalesce(1, 1 / 0)
'abc' LIKE 'a%', 'abc' LIKE 'A%', 'a_c' LIKE 'a\_c', 'a_c' LIKE 'a#_c' ESCAPE '#', 'abc' NOT LIKE '_b_', 'é' LIKE '_', NULL LIKE 'a', 'a\b' LIKE 'a\b', 'a' || chr(10) LIKE 'a_'
'a' ILIKE 'A'
1::varchar
1 == 1
true IS TRUE

-- Text
'a' || 'b', 'a' || NULL, concat('a', 'b', 'c'), concat('a', NULL), concat_ws('-', 'a', NULL, 'b'), concat_ws(NULL, 'a'), concat_ws('-', ARRAY['a', NULL, 'b']), 'it''s', '', 'a\nb'
'a' || 1
concat('a', 1)
length('héé'), length(''), length('😀'), lower('ÀB'), upper('straße'), upper('é'), lower('İ'), reverse('abç'), reverse(''), reverse(CAST(NULL AS varchar)), length(NULL)
substr('hello', 2), substr('hello', 2, 2), substr('hello', 0), substr('hello', 0, 2), substr('hello', -2), substr('hello', -3, 2), substr('hello', -9), substr('hello', 9), substr('hello', 2, -1), substr('hello', 2, 0), substring('hello' FROM 2 FOR 3), substr('héllo', 2, 1), substr('hello', 0, NULL)
trim('  a '), ltrim('  a '), rtrim('  a '), trim(chr(9) || 'a' || chr(10)), length(trim(chr(160) || 'a')), trim('xxaxx', 'x'), trim(LEADING 'x' FROM 'xxaxx'), trim(BOTH FROM ' a '), trim('x' FROM 'xax'), rtrim('abcb', 'bc')
lpad('a', 3, 'xy'), rpad('a', 4, 'xy'), lpad('hello', 2, 'x'), lpad('a', 0, 'x')
lpad('a', 3, '')
strpos('hello', 'l'), strpos('hello', 'z'), strpos('héllo', 'l'), strpos('a', ''), position('l' IN 'hello'), starts_with('hello', 'he'), replace('aba', 'a'), replace('aba', 'a', 'xx'), replace('ab', '', '-'), replace('', '', '-'), translate('abcd', 'abc', 'xy')
split('a,b,,c', ','), split('', ','), split('a,b,c', ',', 2), split('a,b', ',', 5), split('a,b', ',', 1), split('a', NULL), split('a.b', '.')[2], split_to_map('a=1,b=2', ',', '='), split_to_map('', ',', '=')
split_part('a,b', ',', 2), split_part('a,b', ',', 3), split_part('a,,b', ',', 2), split_part('abc', '', 2), split_part('', ',', 1)
split_part('a,b', ',', 0)
split('abc', '')
chr(233), codepoint('é'), to_hex(to_utf8('é')), from_utf8(from_hex('6869')), to_base64(to_utf8('hi')), from_utf8(from_base64('aGk=')), lower(to_hex(md5(to_utf8('a')))), to_hex(sha256(to_utf8('a'))), to_hex(sha1(to_utf8('a'))), to_utf8('hi'), X'00 ff', length(to_utf8('é')), CAST('a' AS varbinary)
md5('a')
SELECT url_extract_protocol(u), url_extract_host(u), url_extract_port(u), url_extract_path(u), url_extract_query(u), url_extract_fragment(u), url_extract_parameter(u, 'q'), url_extract_parameter(u, 'e') FROM (VALUES 'https://me@example.com:8080/a%20b/c+d?q=x+y%21&e&q=2#top', 'http://example.com', '/only/path?q=1', 'not a url', '') v(u)
url_encode('a b*~é/'), url_decode('a+b%2F')
format('%s has %d', 'a', 3), format('%.2f', 2.675e0), format('%.2f%%', 12.345), format('%,d', 1234567), format('%03d|%5s|%-5s|', 7, 'a', 'b'), format('%,.2f', 1234567.891e0), format('%s %s', NULL, 1.5e0), format('%s', DATE '2020-01-02'), format('%.0f', 0.5e0)
left('abc', 1)
ifnull(NULL, 1)
~ soundex('Robert')

-- Regular expressions
regexp_like('abc', 'b'), regexp_like('abc', '^b'), regexp_like('ABC', '(?i)b'), regexp_like('a1', '^\w\d$'), regexp_like(NULL, 'a'), regexp_like('a.b', '\Qa.b\E'), regexp_like('a b', '\bb'), regexp_like('a-b', '^[\w-]+$'), regexp_like('a]', '[a\]]{2}')
regexp_like('é', '\w'), regexp_like('٣', '\d'), regexp_like(chr(160), '\s'), regexp_like('é', '\W'), regexp_like('é', '\p{L}'), regexp_like('É', '(?i)é'), regexp_like(chr(10), '.'), regexp_like(chr(13), '.'), regexp_like('é', '\u00e9')
regexp_extract('a12b3', '\d+'), regexp_extract('ab', '\d'), regexp_extract('a12', '([a-z])(\d+)', 2), regexp_extract('b', '(a)?b', 1), regexp_extract('b', 'a*'), regexp_extract_all('a12b3', '\d+'), regexp_extract_all('a1b2', '([a-z])\d', 1), regexp_extract_all('a', '\d'), regexp_count('a1b2', '\d'), regexp_extract('a1', '(?<n>\d)', 1)
regexp_extract('a', 'a', 1)
regexp_replace('a1b22', '\d+', '#'), regexp_replace('a1b2', '\d'), regexp_replace('ab', '(a)(b)', '$2$1'), regexp_replace('a', 'a', '\$'), regexp_replace('a', 'a', '\\'), regexp_replace('a b', '\s*', ''), regexp_replace('abc', '^(.*)$', '<$1>'), regexp_replace('aa', '^a', 'x'), regexp_replace('a', 'a', '[$0]'), regexp_split('a1b22c', '\d+'), regexp_split('a,', ',')
regexp_replace('a', 'a', '$1')
regexp_like('a', '(')
~ regexp_replace('abc', 'b*', '-')
~ regexp_like('ab', 'a(?=b)')
~ regexp_like('aa', '(a)\1')
~ regexp_like('a' || chr(10), 'a$')
~ regexp_replace('ab', '(\w)', x -> upper(x[1]))

-- Dates and times
SELECT year(ts), quarter(ts), month(ts), week(ts), day(ts), day_of_week(ts), dow(day), day_of_year(ts), year_of_week(ts), hour(ts), minute(ts), second(ts), millisecond(ts), extract(YEAR FROM day), extract(DOW FROM ts), last_day_of_month(ts) FROM t ORDER BY id
SELECT date_trunc('second', ts), date_trunc('hour', ts), date_trunc('day', ts), date_trunc('week', ts), date_trunc('MONTH', ts), date_trunc('quarter', day), date_trunc('year', day), date_trunc('week', day) FROM t ORDER BY id
SELECT date_add('day', 1, day), date_add('month', 1, day), date_add('year', -1, ts), date_add('hour', i, ts), date_add('week', 2, ts), date_add('quarter', 1, day), date_add('millisecond', 1, ts) FROM t ORDER BY id
SELECT day + INTERVAL '1' DAY, day - INTERVAL '1' MONTH, ts + INTERVAL '90' MINUTE, ts - INTERVAL '1' YEAR, INTERVAL '2' DAY + day, ts + i * INTERVAL '1' HOUR, ts - day, day - DATE '2020-01-01', ts + INTERVAL '1.5' SECOND, ts + INTERVAL -'1' DAY FROM t ORDER BY id
SELECT date_diff('second', a.ts, b.ts), date_diff('hour', a.ts, b.ts), date_diff('day', a.ts, b.ts), date_diff('week', a.ts, b.ts), date_diff('month', a.ts, b.ts), date_diff('quarter', a.day, b.day), date_diff('year', a.day, b.ts), date_diff('month', a.day, b.day), date_diff('millisecond', a.ts, b.ts) FROM t a, t b WHERE a.id < 4 AND b.id < 4 ORDER BY a.id, b.id
WITH days(x) AS (VALUES DATE '2020-01-29', DATE '2020-01-31', DATE '2020-02-28', DATE '2020-02-29', DATE '2020-03-30', DATE '2020-04-30', DATE '2021-02-28', DATE '2021-03-01') SELECT array_agg(date_diff('month', a.x, b.x) ORDER BY b.x), array_agg(date_diff('year', a.x, b.x) ORDER BY b.x) FROM days a, days b GROUP BY a.x ORDER BY a.x
TIMESTAMP '2020-01-01 00:00:00' + INTERVAL '1' DAY, date_add('day', 1, TIMESTAMP '2020-01-01 00:00:00'), date_add('millisecond', 600, TIMESTAMP '2020-01-01 00:00:00'), TIMESTAMP '2020-01-01 00:00:00' + INTERVAL '1' MONTH, DATE '2020-01-01' < TIMESTAMP '2020-01-01 00:00:01'
INTERVAL '3' DAY, INTERVAL '14' MONTH, -INTERVAL '90' MINUTE, INTERVAL '1' DAY / 2, INTERVAL '1' DAY + INTERVAL '1' HOUR, day(INTERVAL '50' HOUR), hour(INTERVAL '50' HOUR), to_milliseconds(INTERVAL '1' SECOND), INTERVAL '1' DAY > INTERVAL '23' HOUR, year(INTERVAL '14' MONTH)
DATE '2020-01-01' + 1
DATE '2020-01-01' + INTERVAL '1' HOUR
DATE '2020-01-01' + INTERVAL '1' WEEK
DATE '2020-01-01' + INTERVAL '1 day'
date_add('hour', 1, DATE '2020-01-01')
date_trunc('days', DATE '2020-01-01')
year('2020-01-01')
DATE '2020-02-30'
SELECT date_format(ts, '%Y-%m-%d %H:%i:%s.%f'), date_format(ts, '%a %b %c %e %h %I %j %k %l %M %p %r %S %T %v %W %x %y %%'), date_format(day, '%Y%m'), format_datetime(ts, 'yyyy-MM-dd''T''HH:mm:ss.SSS'), format_datetime(ts, 'yy M MMM MMMM d EEE EEEE e h hh a H m s DDD ww xxxx'), to_iso8601(ts), to_iso8601(day), to_unixtime(ts) FROM t ORDER BY id
date_parse('2020-01-02 03:04:05', '%Y-%m-%d %H:%i:%s'), date_parse('2/Jan/2020', '%d/%b/%Y'), date_parse('20200102', '%Y%m%d'), date_parse('03:04 PM', '%h:%i %p'), date_parse('69', '%y'), date_parse('70', '%y'), date_parse('2020-01-02T03:04:05.678912Z', '%Y-%m-%dT%H:%i:%s.%fZ'), date_parse('2020-9', '%Y-%m'), date_parse('5.5', '%s.%f'), date_parse('march 2020', '%M %Y'), parse_datetime('2020-01-02 03:04', 'yyyy-MM-dd HH:mm')
try(date_parse('2020-01-02 x', '%Y-%m-%d')), try(date_parse(' 2020-01-02', '%Y-%m-%d')), try(date_parse('2020-02-30', '%Y-%m-%d')), try(date_parse('', '%Y')), try(date_parse('1/2/20', '%m/%d/%Y')), try(date_parse('2020-13', '%Y-%m'))
date_parse('x', '%Y')
from_unixtime(0), from_unixtime(1.5), from_unixtime(1600000000.1236), from_unixtime(-1.5), from_unixtime(0, 'Asia/Tokyo'), from_unixtime(0, '-03:30'), CAST(from_unixtime(86400) AS date), CAST(from_unixtime(1) AS timestamp), date_format(from_unixtime(0, 'Asia/Tokyo'), '%H'), from_unixtime(NULL)
from_iso8601_timestamp('2020-01-02T03:04:05Z'), from_iso8601_timestamp('2020-01-02T03:04:05.6789+09:00'), from_iso8601_timestamp('2020-01-02'), from_iso8601_timestamp('2020-01-02T03:04'), from_iso8601_timestamp('2020-01-02T03:04:05-0330'), from_iso8601_date('2020-01-02'), try(from_iso8601_timestamp('2020-01-02 03:04:05')), date(from_iso8601_timestamp('2020-01-02T23:00:00-05:00')), to_iso8601(from_iso8601_timestamp('2020-01-02T03:04:05+02')), to_iso8601(from_unixtime(0))
SELECT ts AT TIME ZONE 'America/New_York', hour(ts AT TIME ZONE 'Asia/Kolkata'), date_trunc('day', ts AT TIME ZONE 'Europe/Berlin'), CAST(at_timezone(ts, '+02:00') AS timestamp), with_timezone(ts, 'Asia/Tokyo') AT TIME ZONE 'UTC', timezone_hour(ts AT TIME ZONE 'America/St_Johns'), timezone_minute(ts AT TIME ZONE 'America/St_Johns'), ts AT TIME ZONE 'Asia/Tokyo' = ts FROM t ORDER BY id
TIMESTAMP '2020-01-01 09:00:00 Asia/Tokyo' = TIMESTAMP '2020-01-01 00:00:00 UTC', TIMESTAMP '2020-03-28 12:00:00 Europe/Berlin' + INTERVAL '1' DAY, date_add('day', 1, TIMESTAMP '2020-03-28 12:00:00 Europe/Berlin'), to_unixtime(TIMESTAMP '2020-10-25 02:30:00 Europe/Berlin'), date_diff('day', TIMESTAMP '2020-03-28 12:00:00 Europe/Berlin', TIMESTAMP '2020-03-29 12:00:00 Europe/Berlin'), TIMESTAMP '2020-01-01 00:00:00 +01:00' - TIMESTAMP '2020-01-01 00:00:00', CAST('2020-01-01 00:00:00 +01:00' AS timestamp with time zone)
TIMESTAMP '2020-01-01 00:00:00' AT TIME ZONE 'Mars/Olympus'
now() > TIMESTAMP '2020-01-01 00:00:00', current_date = date(current_timestamp), localtimestamp = now(), typeof(now()), typeof(current_date - INTERVAL '1' DAY), current_timezone()
SELECT date_trunc('month', from_unixtime(to_unixtime(ts))) AS m, count(*) FROM t GROUP BY 1 ORDER BY 1
~ date_format(DATE '2020-01-01', '%D')

-- Arrays, maps and rows
ARRAY[1, 2.5], ARRAY['a', NULL, 'b"'], ARRAY[], ARRAY[ARRAY[1], ARRAY[]], ARRAY[1e10, 0.5e0, nan()], ARRAY[DATE '2020-01-01'], ARRAY[TIMESTAMP '2020-01-01 00:00:00.000'], ARRAY[true], ARRAY[9007199254740993], ARRAY[0.50], ARRAY[chr(10) || chr(1) || chr(31) || 'é😀/']
ARRAY[1, 2][2], element_at(ARRAY[1, 2], -1), element_at(ARRAY[1], 5), cardinality(ARRAY[1, NULL]), try(ARRAY[1][2]), CAST(NULL AS array(int))[1], ROW(1, 'a')[2]
ARRAY[1, 2][3]
ARRAY[1, 2][0]
ARRAY[1, 2][-1]
element_at(ARRAY[1], 0)
[1, 2]
ARRAY[1, 'a']
contains(ARRAY[1, NULL], 1), contains(ARRAY[1, NULL], 2), contains(ARRAY[1], 2), contains(ARRAY[1], NULL), array_position(ARRAY[5, 6], 6), array_position(ARRAY[5], 7), array_remove(ARRAY[1, NULL, 1, 2], 1), arrays_overlap(ARRAY[1, 2], ARRAY[2]), arrays_overlap(ARRAY[1, NULL], ARRAY[2]), arrays_overlap(ARRAY[1], ARRAY[2])
array_distinct(ARRAY[3, 1, NULL, 3, NULL]), array_sort(ARRAY[2, NULL, 1]), array_max(ARRAY[1, 3]), array_min(ARRAY[1, NULL]), array_max(CAST(ARRAY[] AS array(int))), array_union(ARRAY[2, 1], ARRAY[1, 3]), array_sort(array_intersect(ARRAY[3, 1, 2, 1], ARRAY[1, 3])), array_except(ARRAY[3, 1, 3, NULL], ARRAY[1]), reverse(ARRAY[1, 2]), flatten(ARRAY[ARRAY[1], NULL, ARRAY[2]])
array_intersect(ARRAY[3, 1, 2, 1], ARRAY[1, 3]), array_intersect(ARRAY[1, 3], ARRAY[3, 1, 2, 1]), array_intersect(ARRAY['a', 'b'], ARRAY['b', 'a'])
ARRAY[1] || ARRAY[2.5], ARRAY[1] || 2, 0 || ARRAY[1], concat(ARRAY[1], ARRAY[2], ARRAY[3]), ARRAY[1] || CAST(NULL AS array(int)), ARRAY['a'] || 'b', array_join(ARRAY[1, NULL, 2], '-'), array_join(ARRAY['a', NULL], ',', '?'), array_join(CAST(ARRAY[] AS array(int)), ','), array_join(ARRAY[1.5e0], ','), repeat('a', 2), zip(ARRAY[1, 2], ARRAY['a'])
slice(ARRAY[1, 2, 3], 2, 5), slice(ARRAY[1, 2, 3], -2, 1), slice(ARRAY[1, 2, 3], 5, 1), slice(ARRAY[1, 2, 3], -5, 3), slice(ARRAY[1, 2, 3], 1, 0)
sequence(1, 3), sequence(3, 1), sequence(1, 10, 4), sequence(DATE '2020-01-30', DATE '2020-02-01'), sequence(DATE '2020-01-31', DATE '2020-04-30', INTERVAL '1' MONTH), sequence(TIMESTAMP '2020-01-01 00:00:00.000', TIMESTAMP '2020-01-01 02:00:00.000', INTERVAL '1' HOUR), sequence(1, 1)
sequence(1, 3, -1)
cardinality(sequence(1, 20000))
transform(ARRAY[1, 2, NULL], x -> x / 2), filter(ARRAY[1, 2, NULL], x -> x > 1), transform(ARRAY[ARRAY[1, 2]], x -> transform(x, y -> y + cardinality(x))), any_match(ARRAY[1, NULL], x -> x = 2), any_match(ARRAY[1], x -> x = 1), all_match(ARRAY[1, 2], x -> x > 1), all_match(CAST(ARRAY[] AS array(int)), x -> x > 1), none_match(ARRAY[1], x -> x = 2)
reduce(ARRAY[1, 2, 3], 0, (s, x) -> s + x, s -> s), reduce(ARRAY['a', 'b'], 0, (s, x) -> s + length(x), s -> s * 2), reduce(CAST(ARRAY[] AS array(int)), 7, (s, x) -> s + x, s -> s), reduce(CAST(NULL AS array(int)), 7, (s, x) -> s + x, s -> s), reduce(ARRAY[1.5e0, 2], 0e0, (s, x) -> s + x, s -> s / 2)
SELECT transform(a, e -> e * i), filter(a, i -> i > 1), cardinality(a) FROM t ORDER BY id
map(ARRAY['b', 'a'], ARRAY[1, NULL]), map(ARRAY[10, 2], ARRAY['x', 'y']), map(ARRAY['a'], ARRAY[1])['a'], element_at(map(ARRAY['a'], ARRAY[1]), 'z'), cardinality(map()), map_keys(map(ARRAY['b', 'a'], ARRAY[1, 2])), map_values(map(ARRAY['b', 'a'], ARRAY[1, 2])), map_entries(map(ARRAY['a'], ARRAY[1])), map_from_entries(ARRAY[('a', 1), ('b', 2)]), map_concat(map(ARRAY['a'], ARRAY[1]), map(ARRAY['a', 'b'], ARRAY[2, 3]))
map_filter(map(ARRAY['a', 'b'], ARRAY[1, 2]), (k, v) -> v > 1), transform_values(map(ARRAY['a'], ARRAY[3]), (k, v) -> v / 2), transform_keys(map(ARRAY['a'], ARRAY[3]), (k, v) -> upper(k))
map(ARRAY['a'], ARRAY[1])['z']
map(ARRAY['a', 'a'], ARRAY[1, 2])
ROW(1, 'a'), CAST(ROW(1, ROW(NULL, ARRAY[2])) AS row(Id int, inner_row row(x varchar, y array(int)))), CAST(ROW(1, 'a') AS row(x int, y varchar)).y
SELECT r.x, v.r.y, v.r.* FROM (SELECT CAST(ROW(1, 'a') AS row(x int, y varchar)) AS r) v
SELECT id, x FROM t CROSS JOIN UNNEST(a) AS u(x) ORDER BY id, x
SELECT id, u.x, n FROM t LEFT JOIN UNNEST(t.a) WITH ORDINALITY u(x, n) ON true ORDER BY id, n
SELECT * FROM UNNEST(ARRAY[1, 2, 3], ARRAY['a']) WITH ORDINALITY
SELECT k, v FROM UNNEST(map(ARRAY['a', 'b'], ARRAY[1, 2])) u(k, v) ORDER BY k
SELECT * FROM UNNEST(ARRAY[(1, 'a'), NULL]) u(x, y)
SELECT x FROM UNNEST(CAST(ARRAY[(1, 'a')] AS array(row(x int, y varchar))))
SELECT id, w, count(*) FROM t, UNNEST(split(s, ' ')) u(w), UNNEST(a) v(x) GROUP BY 1, 2 ORDER BY 1, 2
SELECT unnest(ARRAY[1])

-- JSON
SELECT json_extract_scalar(j, '$.s'), json_extract_scalar(j, '$.n'), json_extract_scalar(j, '$.big'), json_extract_scalar(j, '$.a[1]'), json_extract_scalar(j, '$.a'), json_extract_scalar(j, '$.o.t'), json_extract_scalar(j, '$.z'), json_extract_scalar(j, '$.none'), json_extract_scalar(j, '$["k y"]'), json_extract_scalar(j, '$.e'), json_extract(j, '$.a'), json_extract(j, '$.s'), json_extract(j, '$.z'), json_extract(j, '$.o'), json_size(j, '$.a'), json_size(j, '$.o'), json_size(j, '$.s'), json_size(j, '$.none') FROM (VALUES '{"s": "a \"1\" é", "n": 1.50, "big": 123456789012345678901234567890, "a": [1, -2.0], "o": {"t": true, "b": 1}, "z": null, "k y": 1, "e": 1e2}', 'not json', '', NULL) v(j)
json_extract('{"n": 1.50}', '$.n'), json_extract('{"n": 1e2}', '$'), json_extract('[12345678901.5, 0.00001]', '$')
json_parse('{"b": 1, "a": [1.50, {"d": 1e2, "c": null}]}'), json_format(JSON '{"b": 1, "a": 2}'), json_parse('"a"'), json_parse('null'), try(json_parse('{')), JSON '{"b": 1, "a": 2}' = JSON '{"a": 2, "b": 1}'
json_parse('{a}')
json_array_length('[1, 2]'), json_array_length('{}'), json_array_length(JSON '[]'), json_array_contains('["a", 1]', 'a'), json_array_contains('["a", 1]', '1'), json_extract_scalar(JSON '[1]', '$[0]'), json_extract_scalar('"a"', '$')
CAST(JSON '[1, 2, null]' AS array(int)), CAST(JSON '{"a": "x", "b": 2}' AS map(varchar, varchar)), CAST(JSON '{"X": 1, "z": 3}' AS row(x int, y varchar)), CAST(JSON '[1, "a"]' AS row(x int, y varchar)), CAST(JSON '"12"' AS int), CAST(JSON '1.5' AS int), CAST(JSON '1.5' AS double), CAST(JSON '"a"' AS varchar), CAST(JSON 'null' AS varchar), CAST(JSON 'true' AS boolean), CAST(JSON '1.5' AS varchar), CAST(JSON '1.25' AS decimal(5,2)), CAST(JSON '[{"a": 1}, null]' AS array(json)), CAST(json_extract('{"a": [{"b": [1]}]}', '$.a') AS array(map(varchar, array(bigint))))
CAST(JSON '{"a": 1}' AS varchar)
CAST(JSON '1' AS array(int))
CAST('a' AS json), CAST(1.50 AS json), CAST(1e10 AS json), CAST(NULL AS json), CAST(DATE '2020-01-01' AS json), json_format(CAST(ARRAY['a'] AS json)), json_format(CAST(map(ARRAY['k'], ARRAY[1]) AS json))
~ json_extract('[{"a": 1}]', '$[*].a')

-- Aggregates
SELECT count(*), count(i), count(DISTINCT g), sum(i), sum(b), sum(m), sum(d), avg(i), avg(m), avg(d), min(s), max(s), min(ts), max(day), count_if(i > 1), bool_and(i > 0), bool_or(i > 5), every(i < 9) FROM t
SELECT count(*), sum(i), sum(m), avg(m), avg(i), max(s), count_if(i > 1), array_agg(i), bool_and(true), stddev(i), histogram(g), map_agg(g, i), approx_distinct(i), approx_percentile(i, 0.5), max_by(s, i), max(i, 2), corr(i, d) FROM t WHERE false
SELECT sum(i) / count(*), sum(m) / count(*), 100 * count(i) / count(*), round(100.0 * count(i) / count(*), 2), sum(m) / sum(i), round(avg(m), 1), typeof(sum(m)), typeof(avg(m)), typeof(sum(i)), sum(DISTINCT i), avg(DISTINCT m) FROM t
SELECT sum(x) FROM (VALUES 9223372036854775807, 1) v(x)
SELECT sum(s) FROM t
SELECT g, sum(i) FILTER (WHERE i > 1), avg(m) FILTER (WHERE i > 0), array_agg(i ORDER BY i DESC), array_agg(DISTINCT g ORDER BY g), max_by(s, i), min_by(s, id), max_by(i, id), max(i, 2), min_by(s, id, 2), listagg(s, '|') WITHIN GROUP (ORDER BY id DESC) FROM t GROUP BY g ORDER BY g
SELECT histogram(g), map_agg(s, i), approx_distinct(g), arbitrary(1), any_value('a'), bitwise_or_agg(i), bitwise_and_agg(i) FROM t
SELECT approx_percentile(x, 0.5), approx_percentile(x, 0.9), approx_percentile(x, ARRAY[0.0, 0.25, 1.0]), approx_percentile(x * 1e0, 0.5), approx_percentile(x * 1.5, 0.5) FROM (VALUES 1, 2, 3, 10, NULL) v(x)
SELECT round(stddev(i), 9), round(stddev_pop(i), 9), round(variance(i), 9), round(var_pop(d), 9), round(corr(i, d), 9), round(covar_samp(i, d), 9), round(covar_pop(i, d), 9), round(regr_slope(d, i), 9), round(regr_intercept(d, i), 9) FROM t
SELECT stddev(i), var_pop(i), corr(i, d), regr_slope(i, d) FROM t WHERE id = 1
SELECT max(x), min(x), sum(x) FROM (VALUES 1e0, nan()) v(x)
SELECT g, i > 1, count(*), grouping(g) FROM t GROUP BY g, 2 HAVING count(*) > 0 ORDER BY 1, 2
SELECT g, s, sum(i), grouping(g, s) FROM t GROUP BY ROLLUP (g, s) ORDER BY 4, 1, 2
SELECT g, count(*) FROM t GROUP BY GROUPING SETS ((g), ()) ORDER BY 2, 1
SELECT g, i, count(*), grouping(g, i) FROM t GROUP BY CUBE (g, i) ORDER BY 4, 1, 2
SELECT g FROM t GROUP BY CUBE (g) ORDER BY grouping(g)
SELECT i / 2 + 1, substr(upper(s), 1, 1), count(*) FROM t GROUP BY i / 2, upper(s) ORDER BY 1, 2
SELECT m / (m / i + 1) / i, count(*) FROM t GROUP BY m / (m / i + 1) ORDER BY 1
SELECT m / (m / i + 1) / 3, count(*) FROM t GROUP BY m / (m / i + 1) ORDER BY 1
SELECT g, sum(i) AS i FROM t GROUP BY g ORDER BY sum(id) DESC, i
SELECT g AS k, count(*) FROM t GROUP BY k
SELECT g, s FROM t GROUP BY g
SELECT g, count(*) FROM t
SELECT g, count(*) FROM t GROUP BY ALL
SELECT g, count(*) AS n FROM t GROUP BY g HAVING n > 1
SELECT i AS k FROM t WHERE k > 1
SELECT i AS k, k + 1 FROM t
SELECT id FROM t WHERE count(*) > 1
SELECT sum(count(*)) FROM t

-- Windows
SELECT id, row_number() OVER (ORDER BY i DESC), rank() OVER (ORDER BY g), dense_rank() OVER (ORDER BY g DESC), percent_rank() OVER (ORDER BY id), cume_dist() OVER (ORDER BY g), ntile(3) OVER (ORDER BY id) FROM t ORDER BY id
SELECT id, lag(i) OVER w, lead(i, 2, 0) OVER w, lag(m, 1, 0) OVER w, first_value(s) OVER w, last_value(i) OVER w, last_value(i) IGNORE NULLS OVER w, nth_value(i, 2) OVER (w ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) FROM t WINDOW w AS (ORDER BY id) ORDER BY id
SELECT id, sum(i) OVER (PARTITION BY g), sum(i) OVER (ORDER BY g), avg(m) OVER (ORDER BY id ROWS 1 PRECEDING), max(d) OVER (), count(*) OVER (ORDER BY day RANGE BETWEEN INTERVAL '31' DAY PRECEDING AND CURRENT ROW), i / sum(i) OVER (), count_if(i > 1) OVER (), sum(i) OVER (ORDER BY id RANGE BETWEEN 1 PRECEDING AND 1 FOLLOWING) FROM t ORDER BY id
SELECT g, sum(m) / sum(sum(m)) OVER (), rank() OVER (ORDER BY sum(i) DESC) FROM t GROUP BY g ORDER BY g
SELECT count(DISTINCT g) OVER () FROM t
SELECT count(*) FILTER (WHERE i > 1) OVER () FROM t
SELECT id FROM t QUALIFY row_number() OVER () = 1
SELECT row_number() FROM t

-- Queries
SELECT * FROM t ORDER BY id
SELECT 1, 2 AS two, 3 "Three 3", 4 AS Four, (SELECT 5), id + 1, ID, t.S, (id) FROM t WHERE id = 1
SELECT * FROM (SELECT 1 AS Abc, 2) v
SELECT 1 AS a, 2 AS a
SELECT i FROM t ORDER BY i
SELECT i FROM t ORDER BY i DESC
SELECT i FROM t ORDER BY i DESC NULLS FIRST
SELECT s FROM t ORDER BY s
SELECT -i AS i FROM t ORDER BY i
SELECT -i AS i FROM t ORDER BY i + 1, t.i
SELECT s FROM t ORDER BY d DESC, id LIMIT 2
SELECT a, s FROM t ORDER BY -id;
SELECT ARRAY[id] AS a FROM t ORDER BY 1 DESC LIMIT 3 -- the end
SELECT id FROM t ORDER BY id OFFSET 1 LIMIT 2
SELECT id FROM t ORDER BY id OFFSET 1 ROW FETCH FIRST 2 ROWS ONLY
SELECT id FROM t ORDER BY id LIMIT 2 OFFSET 1
SELECT id FROM t LIMIT 0
SELECT id FROM t ORDER BY 2
SELECT DISTINCT g FROM t ORDER BY g
SELECT DISTINCT g FROM t ORDER BY id
SELECT DISTINCT upper(g) FROM t ORDER BY upper(g) DESC
SELECT i FROM t UNION SELECT 2.5 ORDER BY i
SELECT g FROM t UNION ALL SELECT NULL UNION ALL SELECT 'q' ORDER BY 1 LIMIT 5
SELECT 1 UNION SELECT 2 INTERSECT SELECT 3
SELECT i FROM t EXCEPT SELECT 1 EXCEPT SELECT 7 ORDER BY 1
(SELECT id FROM t ORDER BY id DESC LIMIT 1) UNION ALL (SELECT 0) ORDER BY id
SELECT 1 UNION SELECT 'a'
SELECT 1 UNION SELECT 1, 2
VALUES (1, 'a'), (2.5, NULL)
SELECT a.id, b.id FROM t a JOIN t b ON a.g = b.g AND a.id < b.id ORDER BY 1, 2
SELECT a.id, b.id FROM t a FULL OUTER JOIN t b ON a.i = b.id ORDER BY 1, 2
SELECT * FROM (VALUES (1, 'a'), (2, 'b')) x(k, l) FULL JOIN (VALUES (2.0, 'c'), (3.0, 'd')) y(k, r) USING (k) ORDER BY k
SELECT k, x.l, y.* FROM (VALUES (1, 'a')) x(k, l) RIGHT JOIN (VALUES (2, 'c')) y(k, r) USING (k)
SELECT count(*) FROM ((SELECT 1 AS k) x JOIN (t a CROSS JOIN t b) ON a.id = x.k)
SELECT * FROM ((SELECT 1 AS k) UNION ALL (SELECT 1))
SELECT a.id, count(b.id) FROM t a LEFT JOIN t b ON a.d = b.d GROUP BY a.id ORDER BY 1
SELECT id FROM t a, t b
SELECT nothing FROM t
SELECT "text" FROM t
SELECT id, (SELECT max(i) FROM t b WHERE b.g = o.g), EXISTS (SELECT 1 FROM t b WHERE b.i = o.id), id IN (SELECT i FROM t), id NOT IN (SELECT m FROM t WHERE m IS NOT NULL), id > ALL (SELECT 2), id = ANY (VALUES 1, 3), m / (SELECT sum(m) FROM t) FROM t o ORDER BY id
SELECT (SELECT max(i) FROM t b WHERE b.g = a.g) FROM t a
SELECT id FROM t WHERE (g, i) IN (SELECT g, max(i) FROM t GROUP BY g) AND g IS NOT NULL ORDER BY id
SELECT (SELECT id FROM t)
SELECT id, twice FROM t, LATERAL (SELECT i * 2 AS twice) ORDER BY id
WITH x(n) AS (SELECT 1), y AS (SELECT n + 1 AS n FROM x) SELECT * FROM x, y, (WITH x AS (SELECT 9 AS z) SELECT * FROM x)
SELECT year, day, date, "order", timestamp FROM (VALUES (1, 2, 3, 4, 5)) v(year, day, date, "order", timestamp) /* words */
SELECT * EXCLUDE (id) FROM t
SELECT id, FROM t
SELECT * FROM read_csv('a.csv')
SELECT 1; SELECT 2
WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n WHERE x < 3) SELECT * FROM n ORDER BY x
SELECT id FROM t TABLESAMPLE BERNOULLI (100) ORDER BY id

-- Several parts together
SELECT g, format('%.1f%%', 100e0 * count(*) / sum(count(*)) OVER ()), format('%08.2f|%,.0f|%5d', sum(m), sum(d) * 1000, sum(i)), format('%.1f', -0.01e0) FROM t GROUP BY g ORDER BY g
SELECT CAST(ts AS date) AS d, count(*) FROM t WHERE ts >= DATE '2020-02-01' - INTERVAL '1' DAY AND day BETWEEN DATE '2020-01-01' AND TIMESTAMP '2022-01-01 00:00:00' GROUP BY CAST(ts AS date) ORDER BY d
SELECT x, count(t.id) FROM UNNEST(sequence(DATE '2020-01-30', DATE '2020-02-01', INTERVAL '1' DAY)) c(x) LEFT JOIN t ON t.day = c.x GROUP BY x ORDER BY x
SELECT * FROM (SELECT g, id, row_number() OVER (PARTITION BY g ORDER BY m DESC) AS n FROM t) WHERE n = 1 ORDER BY id
SELECT id, date_diff('minute', lag(ts) OVER (ORDER BY id), ts) / 60.0, round(CAST(i AS double) / nullif(sum(i) OVER (ORDER BY id), 0), 3), (m - lag(m) OVER (ORDER BY id)) / lag(m) OVER (ORDER BY id) FROM t ORDER BY id
SELECT array_join(array_sort(array_distinct(flatten(array_agg(a)))), ','), cardinality(array_agg(DISTINCT g)), element_at(array_agg(s ORDER BY id), -2), transform(array_agg(i ORDER BY id), x -> x * 2) FROM t
SELECT transform(ARRAY[1], x -> count(*)) FROM t
SELECT CASE WHEN m < 0 THEN 'low' WHEN m < 1 THEN 'mid' ELSE 'high' END AS band, sum(CASE WHEN i > 0 THEN m ELSE 0 END), avg(CAST(i AS decimal(10,3))) FROM t GROUP BY 1 ORDER BY band
SELECT try(CAST(split_part(s, ' ', 1) AS int) / 2), try(a[2]), coalesce(try_cast(regexp_extract(s, '\d+') AS double), -1), try(date_parse(s, '%Y')), try(b * b) FROM t ORDER BY id
SELECT try_cast(max(s) AS int), try(sum(i) / (count(*) - 4)) FROM t
SELECT try_cast((SELECT '1') AS int), try_cast(lag(g) OVER (ORDER BY id) AS int) FROM t ORDER BY id
SELECT try_cast(regexp_extract(s, '(\d+)$', 1) AS int), try_cast(regexp_replace(s, '\bone', '1') AS int) FROM t WHERE id = 1
SELECT upper(trim(substr(lower(replace(concat(s, ' ', g), 'o', '0')), 2, 20))), length(upper(upper(upper(upper(upper(upper(upper(upper(s))))))))) FROM t ORDER BY id
SELECT date_format(date_trunc('week', date_add('day', 1, ts AT TIME ZONE 'Pacific/Fiji')), '%x-%v'), count(*) FROM t GROUP BY 1 ORDER BY 1
SELECT e['k'], count(*) FROM (VALUES '[{"k": "a"}, {"k": "b"}]', '[{"k": "a"}]') v(j), UNNEST(CAST(json_parse(j) AS array(map(varchar, varchar)))) u(e) GROUP BY 1 ORDER BY 1
SELECT id FROM t WHERE NOT EXISTS (SELECT 1 FROM t o WHERE o.i > t.i) AND g NOT IN ('q') OR s IS NULL ORDER BY 1
SELECT g, max(i) FROM t GROUP BY g HAVING max(i) > (SELECT avg(i) FROM t) ORDER BY max(i) / 2
SELECT min(x), max(x), count(DISTINCT x) FROM (VALUES TIMESTAMP '2020-01-01 09:00:00 Asia/Tokyo', TIMESTAMP '2020-01-01 01:00:00 UTC') v(x)
SELECT d FROM t UNION ALL SELECT nan() UNION ALL SELECT -infinity() ORDER BY 1
SELECT sum(NULL)
SELECT count(NULL), max(NULL), count(1) FROM t
SELECT sum(ts - day), avg(ts - day), max(ts - day) FROM t
SELECT 1 FROM t HAVING count(*) > 1
SELECT 'k', count(*) FROM t GROUP BY 1
SELECT DISTINCT a FROM t WHERE id < 3 ORDER BY a
SELECT T.ID, "t"."g" FROM t WHERE T.I = 1
SELECT id, sum(i) OVER (ORDER BY id GROUPS BETWEEN 1 PRECEDING AND CURRENT ROW), array_agg(id) OVER (ORDER BY id ROWS 1 PRECEDING), max_by(s, i) OVER (), approx_distinct(g) OVER () FROM t ORDER BY id
CAST(0.1 AS double) + 0.2, CAST(123456789012345678.99 AS double), CAST(0.3 AS real), CAST(9007199254740993 AS double), 1.10 = 1.1e0, CAST(DECIMAL '0.12345678901234567890' AS double)
CAST(38 AS decimal(38,2)) * CAST(2 AS decimal(38,2)), CAST(1 AS decimal(38,2)) + CAST(1 AS decimal(38,10)), CAST(1 AS decimal(38,2)) / CAST(3 AS decimal(38,2)), round(CAST(1.555 AS decimal(38,3)), 2)
round(1e15 + 0.5), round(0.49999999999999994e0), round(12345678.905e0, 2), round(1.45e0, 1), round(8.345e0, 2), round(1e-9, 12), CAST(0.49999999999999994e0 AS int)
date_trunc('day', NULL)
date_add('day', NULL, DATE '2020-01-01'), upper(NULL), substr('a', NULL), try_cast('6e-9' AS decimal(5,2)), CAST(0.005e0 AS decimal(5,2)), CAST(6e-5 AS decimal(5,0))
regexp_like(chr(11), '\s')
json_parse('["😀"]'), json_extract('["😀"]', '$'), json_extract_scalar('["😀"]', '$[0]')
levenshtein_distance('kitten', 'sitting'), levenshtein_distance('a', '')
SELECT day_of_month(ts), doy(ts), yow(ts), week_of_year(ts), stddev_samp(i) OVER () > 0, round(var_samp(i) OVER (), 6) FROM t ORDER BY id
SELECT url_extract_host(u), url_extract_port(u), url_extract_path(u) FROM (VALUES 'http://my_app.example.com:81/x', 'http://münchen.example/y', 'http://a-b.example:81/', NULL) v(u)
~ url_extract_host('http://[::1]:80/')
~ json_extract_scalar('{"a":1,', '$.a')

-- NaN, daylight saving, ISO dates, the standard's JSON functions, UUIDs and signatures
greatest(nan(), 1), greatest(1, nan()), least(nan(), 1), least(1, nan()), greatest(nan(), nan()), greatest(nan(), -infinity()), greatest(nan(), NULL), greatest(CAST(nan() AS real), REAL '1')
array_max(ARRAY[nan(), 1]), array_min(ARRAY[nan(), 1]), array_max(ARRAY[nan()])
CAST(zip(ARRAY[1], ARRAY['a']) AS json), json_format(CAST(ROW(1, 2) AS json)), CAST(map_entries(MAP(ARRAY['a'], ARRAY[1])) AS json)
TIMESTAMP '2024-03-10 02:30:00 America/New_York'
with_timezone(TIMESTAMP '2024-03-10 02:30:00', 'America/New_York')
CAST('2024-03-10 02:30:00 America/New_York' AS timestamp with time zone)
CAST('2024-03-10 02:30:00 America/New_York' AS timestamp)
TIMESTAMP '2024-03-09 02:30:00 America/New_York' + INTERVAL '1' DAY, date_add('day', 1, TIMESTAMP '2024-03-09 02:30:00 America/New_York'), TIMESTAMP '2024-02-10 02:30:00 America/New_York' + INTERVAL '1' MONTH
date_trunc('day', TIMESTAMP '2018-11-04 12:00:00 America/Sao_Paulo')
date_trunc('hour', TIMESTAMP '2024-11-03 06:30:00 UTC' AT TIME ZONE 'America/New_York')
from_iso8601_date('2020-W10'), from_iso8601_date('2020-W10-3'), from_iso8601_date('2020-123'), from_iso8601_date('2020-02'), from_iso8601_date('2020'), from_iso8601_date('2020-W53-7'), from_iso8601_date('2020-W1-1'), from_iso8601_date('2020-1'), from_iso8601_date('2020-366')
try(from_iso8601_date('2021-W53')), try(from_iso8601_date('2021-366')), try(from_iso8601_date('2020-W00')), try(from_iso8601_date('2020-W10-8')), try(from_iso8601_date('2020-000'))
from_iso8601_date('2021-W53')
from_iso8601_date('20200102')
from_iso8601_date('2020W101')
from_iso8601_date('2020-w10')
from_iso8601_timestamp('2020-W10-3T10:00Z'), from_iso8601_timestamp('2020-W10'), from_iso8601_timestamp('2020-123T01'), from_iso8601_timestamp('2020-02'), from_iso8601_timestamp('2020')
json_query('{"a": [1, 2.50, 1e2, "é😀"], "c": {"z": 1, "b": null}}', 'lax $'), json_query('{"a": "x"}', 'lax $.a'), json_query('{"a": "x"}', 'lax $.a' OMIT QUOTES), json_query('{"a": null}', 'lax $.a'), json_query('{"a": 1}', 'lax $.b'), json_query('[1, 2]', 'lax $[*]')
json_query('[1, 2]', 'lax $[*]' WITH ARRAY WRAPPER), json_query('[]', 'lax $[*]' WITH WRAPPER), json_query('[[1]]', 'lax $[*]' WITH CONDITIONAL WRAPPER), json_query('[1]', 'lax $[*]' WITH CONDITIONAL WRAPPER), json_query('{', 'lax $' EMPTY ARRAY ON ERROR), json_query('{}', 'lax $.a' EMPTY OBJECT ON EMPTY), json_query('{}', 'strict $.a' EMPTY OBJECT ON EMPTY EMPTY ARRAY ON ERROR)
json_query('[{"a": 1}, {"a": [2]}, 3, [{"a": 4}]]', 'lax $.a' WITH WRAPPER), json_query('{"a": 1}', 'lax $[0].a'), json_query('{"a": 1, "b": 2}', 'lax $.*' WITH WRAPPER), json_query('[{"a": 1}, 2]', 'lax $.*' WITH WRAPPER), json_query('[1, 2, 3]', 'lax $[last]'), json_query('[1, 2, 3]', 'lax $[1 to 5, 0]' WITH WRAPPER), json_query('[]', 'strict $[*]' EMPTY ARRAY ON EMPTY EMPTY OBJECT ON ERROR), json_query('{}', 'strict $.*' EMPTY ARRAY ON EMPTY EMPTY OBJECT ON ERROR)
json_value('{"a": 1.50}', 'lax $.a'), json_value('{"a": 1e2}', 'lax $.a'), json_value('{"a": true}', 'lax $.a'), json_value('{"a": null}', 'lax $.a' DEFAULT 'e' ON EMPTY DEFAULT 'x' ON ERROR), json_value('{"a": [1]}', 'lax $.a' DEFAULT 'x' ON ERROR), json_value('[12345678901234567890]', 'lax $[0]' DEFAULT 'x' ON ERROR), json_value('[-0]', 'lax $[0]')
json_value('[1.5]', 'lax $[0]' RETURNING int), json_value('["7"]', 'lax $[0]' RETURNING bigint), json_value('["x"]', 'lax $[0]' RETURNING int DEFAULT -1 ON ERROR), json_value('[1.005]', 'lax $[0]' RETURNING decimal(5,2)), json_value('["2020-01-02"]', 'lax $[0]' RETURNING date), json_value('[1]', 'lax $[0]' RETURNING boolean), json_value('[true]', 'lax $[0]' RETURNING int), json_value('[1.1]', 'lax $[0]' RETURNING double)
json_value('[1]', '$[0]')
json_value(JSON '[1]', 'lax $[0]')
json_exists('{"a": 1}', 'lax $.a'), json_exists('{"a": 1}', 'strict $.b'), json_exists('{"a": 1}', 'strict $.b' UNKNOWN ON ERROR), json_exists('{', 'lax $' TRUE ON ERROR), json_exists('{"a": null}', 'lax $.a')
json_value('{}', 'lax $.a' ERROR ON EMPTY DEFAULT 'x' ON ERROR)
json_query('{"a": "x\"y"}', 'lax $.a' OMIT QUOTES ON SCALAR STRING), json_query('["\u001f\u007f/"]', 'lax $'), json_query('["x"]', 'lax $[0]' RETURNING varchar(2))
SELECT CAST(map_union(m) AS json) FROM (VALUES MAP(ARRAY['a'], ARRAY[1]), NULL, MAP(ARRAY['a', 'b'], ARRAY[2, NULL])) v(m)
SELECT CAST(map_union(m) AS json) FROM (VALUES CAST(NULL AS map(int, int))) v(m)
SELECT CAST(map_union(m) AS json) FROM (VALUES CAST(MAP() AS map(int, int))) v(m)
typeof(uuid()), length(CAST(uuid() AS varchar)), UUID '12151FD2-7586-11e9-8f9e-2a86e4085a59', CAST('12151fd2-7586-11e9-8f9e-2a86e4085a59' AS uuid), try_cast('12151fd2758611e98f9e2a86e4085a59' AS uuid), try_cast('1-2-3-4-5' AS uuid), UUID 'f2151fd2-7586-11e9-8f9e-2a86e4085a59' > UUID '12151fd2-7586-11e9-8f9e-2a86e4085a59'
hmac_sha256(to_utf8('a'), to_utf8('k')), hmac_md5(to_utf8('a'), to_utf8('k'))
hmac_sha256(to_utf8('a'), to_utf8(''))
sum('a')
zip(ARRAY[1, 2], ARRAY['a']), MAP(ARRAY['k'], ARRAY[ROW(1, ROW(2, NULL))]), CAST(ROW(1, ROW(2, 3)) AS row(a int, b row(int, int))), ARRAY[NULL, ROW(1)], ARRAY[UUID '12151fd2-7586-11e9-8f9e-2a86e4085a59']
json_value(NULL, 'lax $' DEFAULT 'e' ON EMPTY DEFAULT 'x' ON ERROR), json_value('', 'lax $' DEFAULT 'e' ON EMPTY DEFAULT 'x' ON ERROR), json_value('{"A b":1}', 'lax $."A b"'), json_value('{"Ab":1}', 'lax $.Ab'), json_value('{"Ab":1}', 'lax $.ab' DEFAULT 'e' ON EMPTY), json_value('[1, 2]', 'lax $[*]' DEFAULT 'x' ON ERROR), json_value('[5]', 'lax $."0"'), json_value(' 7 ', 'lax $')
json_query('[1, 2]', 'strict $[2]' EMPTY ARRAY ON ERROR), json_query('[1, 2]', 'strict $[0 to last]' WITH WRAPPER), json_query('1', 'strict $[0]' EMPTY ARRAY ON ERROR), json_query('[]', 'lax $[last]'), json_query('[1, 2]', 'lax $[1 to 0]' WITH WRAPPER), json_query('[{"a": 1}]', 'strict $.a' EMPTY ARRAY ON ERROR), json_query('{"a": [{"b": [1, null]}, {"b": 3}]}', 'lax $.a[*].b[*]' WITH WRAPPER)
SELECT json_value(j, 'lax $.n' RETURNING int), json_query(j, 'lax $.n' ERROR ON ERROR), count(*) FROM (VALUES '{"n": 1}', '{"n": "x"}', '{}', NULL) v(j) GROUP BY 1, 2 ORDER BY 1, 2
json_query('[1, 2]', 'lax $[*]' ERROR ON ERROR)
json_query('["a"]', 'lax $[*]' WITH WRAPPER OMIT QUOTES)
~ json_query('[1]', 'lax $[*] ? (@ > 0)')
hmac_sha256(to_utf8(''), to_utf8(rpad('k', 64, 'é'))), hmac_sha1(to_utf8('ö'), to_utf8(rpad('k', 64, 'x'))), hmac_sha256(NULL, to_utf8('k')), hmac_sha256(to_utf8('a'), NULL)
SELECT count(DISTINCT uuid()) FROM t
SELECT g, map_union(MAP(ARRAY[id], ARRAY[s])) FROM t GROUP BY g ORDER BY g
SELECT avg(s) FROM t
TIMESTAMP '2024-03-10 03:30:00.5 America/New_York', TIMESTAMP '2024-11-03 01:30:00 America/New_York', CAST('2024-11-03 01:30:00 America/New_York' AS timestamp)

-- The hour that comes twice when clocks go back
SELECT to_iso8601(date_trunc('hour', z)), to_iso8601(date_trunc('day', z)), to_iso8601(date_add('day', 0, z)) FROM (SELECT at_timezone(date_add('hour', n, TIMESTAMP '2024-11-03 04:30:00 UTC'), p) z, n, p FROM (VALUES 0, 1, 2) v(n), (VALUES 'America/New_York', 'America/Havana') w(p)) ORDER BY p, n
SELECT to_iso8601(with_timezone(x, p)), to_iso8601(CAST(CAST(x AS varchar) || ' ' || p AS timestamp with time zone)) FROM (VALUES (TIMESTAMP '2024-10-27 02:30:00', 'Europe/Berlin'), (TIMESTAMP '2024-11-03 01:30:00', 'America/New_York'), (TIMESTAMP '2024-04-07 01:45:00', 'Australia/Lord_Howe')) v(x, p) ORDER BY x

-- Equal instants in different zones
SELECT n, rank() OVER (ORDER BY z), count(*) OVER (PARTITION BY z), count(*) OVER (ORDER BY z RANGE INTERVAL '1' HOUR PRECEDING) FROM (VALUES (1, TIMESTAMP '2024-01-01 12:00:00 UTC'), (2, TIMESTAMP '2024-01-01 13:00:00 +01:00'), (3, TIMESTAMP '2024-01-01 13:00:00 UTC')) v(n, z) ORDER BY z, n
SELECT count(*), count(DISTINCT z) FROM (SELECT ts AT TIME ZONE 'Asia/Tokyo' z FROM t) JOIN (SELECT ts AT TIME ZONE 'UTC' z FROM t) USING (z)

-- Nulls and NaN in what is matched or ranked
SELECT id, (g, id) IN (SELECT g, id FROM t) FROM t WHERE id > 1 AND (g, id) IN (SELECT g, max(id) FROM t GROUP BY g) ORDER BY id
SELECT id, (g, id) IN (SELECT g, id FROM t) FROM t WHERE id = 1 OR (g, id) IN (SELECT g, max(id) FROM t GROUP BY g) ORDER BY id
SELECT x.id FROM t x JOIN t y ON x.id = y.id AND x.a IN (SELECT a FROM t) ORDER BY 1
SELECT * FROM (VALUES nan(), 1e0) v(x) JOIN (VALUES nan(), 1e0) w(x) USING (x)
SELECT max_by(n, x), min_by(n, x), max_by(n, x, 2), max(x, 3) FROM (VALUES (1, 1e0), (2, nan()), (3, 0e0)) v(n, x)

-- Mistakes that DuckDB would answer
SELECT lag(i, -1) OVER (ORDER BY id) FROM t
SELECT nth_value(i, 0) OVER (ORDER BY id) FROM t
SELECT sum(i) OVER (ORDER BY day RANGE 6 PRECEDING) FROM t
SELECT approx_percentile(i, 50) FROM t
SELECT g, approx_percentile(i, 0), approx_percentile(i, 1) FROM t GROUP BY ALL g ORDER BY g
~ SELECT g FROM t GROUP BY DISTINCT ROLLUP (g), ROLLUP (g) ORDER BY g

-- TRY around JSON and regular expressions
SELECT try(CAST(json_extract_scalar(j, '$.a') AS int)), try(coalesce(json_extract_scalar(json_parse(j), '$.b'), 'none')), try(CAST(regexp_extract(json_extract_scalar(j, '$.a'), '\d+$') AS int)) FROM (VALUES (1, '{"a":1}'), (2, '{"a":"x7"}'), (3, 'no'), (4, NULL)) v(n, j) ORDER BY n
SELECT try(CAST(json_extract_scalar(max(j), '$.a') AS int) / count(*)), transform(array_agg(j), x -> try(CAST(json_extract_scalar(x, '$.a') AS int))) FROM (VALUES '{"a":4}') v(j)
~ try(json_extract_scalar('{"a":1,', '$.a'))

-- Arguments that are null, or that come from a column
SELECT from_iso8601_timestamp(to_iso8601(ts)), from_iso8601_date(to_iso8601(day)), width_bucket(9, i, 5, 3), cardinality(split_to_map('a=1', g, '=')), array_join(ARRAY[1, NULL], ',', g) FROM t ORDER BY id
SELECT replace('a-b', '-', g), replace('ab', '', g), array_join(a, s), concat_ws(g, ARRAY['a', NULL, '', 'b']), split('axbxcyd', g, 2) FROM t ORDER BY id
split('a,b', ',', 0)
SELECT try(CAST(upper(json_extract_scalar(j, '$.a')) AS int)), count(*) FROM (VALUES '{"a":1}', '{"a":"x"}') v(j) GROUP BY upper(json_extract_scalar(j, '$.a')) ORDER BY 1
