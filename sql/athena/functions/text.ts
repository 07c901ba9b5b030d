import { cast, fits } from '../casts';
import { VARCHAR } from '../types';
import { eachOf, failIf, joined, notLocalIf, once, unlessNull } from '../values';
import { aliases, form, generic, native, type Definition, type Functions } from './definition';

/** What Java calls white space. DuckDB trims spaces alone, the non-breaking ones among them. */
const WHITESPACE = `'${'\t\n\v\f\r\x1c\x1d\x1e\x1f \u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2008\u2009\u200a\u2028\u2029\u205f\u3000'}'`;

const trimmer = (name: string): Definition =>
  form('varchar, varchar? -> varchar', (text, characters = WHITESPACE) => `${name}(${text}, ${characters})`);

const padder = (name: string): Definition =>
  form('varchar, bigint, varchar -> varchar', (text, size, padding) => {
    const padded = `${name}(${text}, CAST(${size} AS INTEGER), ${padding})`;
    return failIf(`${size} < 0 OR ${padding} = ''`, `${name} needs some padding and a size of 0 or more`, padded);
  });

const concat = generic(2, Infinity, ({ values }) => {
  if (!values.every(({ type }) => fits(type, VARCHAR))) return undefined;
  return { sql: `(${values.map((value) => cast(value, VARCHAR).sql).join(' || ')})`, type: VARCHAR };
});

const concatWith = generic(2, Infinity, ({ values }) => {
  if (!values.every(({ type }) => fits(type, VARCHAR))) return undefined;
  return { sql: `concat_ws(${values.map((value) => cast(value, VARCHAR).sql).join(', ')})`, type: VARCHAR };
});

const substring = form('varchar, bigint, bigint? -> varchar', (text, start, length) => {
  const outside = `${start} = 0 OR -${start} > length(${text})${length ? ` OR ${length} <= 0` : ''}`;
  const operands = length ? [text, start, length] : [text, start];
  return unlessNull(operands, `CASE WHEN ${outside} THEN '' ELSE substr(${operands.join(', ')}) END`);
});

const split = form('varchar, varchar, bigint? -> array(varchar)', (text, delimiter, limit) => {
  const parts = unlessNull([delimiter], `string_split(${text}, ${delimiter})`);
  const rest = joined(`list_slice(${parts}, ${limit}, -1)`, delimiter);
  const limited = `CASE WHEN len(${parts}) <= ${limit} THEN ${parts} ELSE list_slice(${parts}, 1, ${limit} - 1) || [${rest}] END`;
  return failIf(
    `${delimiter} = ''`,
    'The delimiter of split cannot be empty',
    limit
      ? unlessNull([delimiter, limit], failIf(`${limit} < 1`, 'The limit of split must be 1 or more', limited))
      : parts,
  );
});

const splitToMap = form('varchar, varchar, varchar -> map(varchar, varchar)', (text, between, within) => {
  const entries = `list_filter(string_split(${text}, ${between}), lambda e, i: e <> '' OR i < len(string_split(${text}, ${between})))`;
  const pair = (e: string): string =>
    failIf(
      `len(string_split(${e}, ${within})) <> 2`,
      'An entry needs exactly one delimiter between its key and its value',
      `struct_pack(key := split_part(${e}, ${within}, 1), value := split_part(${e}, ${within}, 2))`,
      e,
    );
  return unlessNull([between, within], `map_from_entries(${eachOf(entries, pair)})`);
});

const replace = form('varchar, varchar, varchar? -> varchar', (text, search, by = "''") => {
  const between = `CASE WHEN ${text} = '' THEN ${by} ELSE ${by} || ${joined(`string_split(${text}, '')`, by)} || ${by} END`;
  return `CASE WHEN ${search} = '' THEN ${between} ELSE replace(${text}, ${search}, ${by}) END`;
});

/** Where the nth occurrence starts, of those that `order` lists. They may overlap. */
const occurrence = (order: (places: string) => string): Definition =>
  form('varchar, varchar, bigint? -> bigint', (text, part, nth = '1') => {
    const places = `list_filter(generate_series(1, length(${text})), lambda place: substr(${text}, place, length(${part})) = ${part})`;
    const found = `CASE WHEN ${part} = '' THEN 1 ELSE coalesce(${order(places)}[${nth}], 0) END`;
    return failIf(`${nth} < 1`, 'Occurrences count from 1', unlessNull([text, part, nth], found));
  });

const digest = (name: string): Definition => form('varbinary -> varbinary', (bytes) => `unhex(${name}(${bytes}))`);

const HASH_BLOCK_BYTES = 64;

/** As in RFC 2104. */
const hmac = (hash: string): Definition =>
  form('varbinary, varbinary -> varbinary', (bytes, key) => {
    const short = `CASE WHEN octet_length(${key}) > ${HASH_BLOCK_BYTES} THEN ${hash}(${key}) ELSE hex(${key}) END`;
    const bits = (hex: string): string => `CAST(unhex(${hex}) AS BIT)`;
    const padded = (byte: string): string =>
      `CAST(xor(${bits(`rpad(${short}, ${2 * HASH_BLOCK_BYTES}, '0')`)}, ${bits(`repeat('${byte}', ${HASH_BLOCK_BYTES})`)}) AS BLOB)`;
    const signed = `unhex(${hash}(${padded('5c')} || unhex(${hash}(${padded('36')} || ${bytes}))))`;
    return failIf(`octet_length(${key}) = 0`, 'The key is empty', signed);
  });

const URL = String.raw`'^(?:([A-Za-z][\w+.-]*):)?(?://(?:[^/?#@]*@)?([^/?#:]*)(?::(\d*))?)?([^?#]*)(?:\?([^#]*))?(?:#(.*))?$'`;
const BAD_IN_URL = String.raw`'[\s"<>\\^\x60{|}]|%([^[:xdigit:]]|.[^[:xdigit:]]|.?$)|#.*#'`;
const urlPart = (url: string, group: number): string =>
  `CASE WHEN NOT regexp_matches(${url}, ${BAD_IN_URL}) THEN regexp_extract(${url}, ${URL}, ${group}) END`;
const decodedPart = (group: number): Definition =>
  form('varchar -> varchar', (url) => `url_decode(${urlPart(url, group)})`);
/** Athena finds no host, and so no port, in a name with other characters than these. */
const hostPart = (url: string, partOf: (host: string) => string): string =>
  once([urlPart(url, 2)], (host) =>
    notLocalIf(
      `starts_with(${host}, '[')`,
      'an IPv6 address in a URL',
      `CASE WHEN regexp_matches(${host}, '[^A-Za-z0-9.-]') THEN '' ELSE ${partOf(host)} END`,
    ),
  );
const formDecoded = (text: string): string => `url_decode(replace(${text}, '+', ' '))`;

export const TEXT: Functions = {
  ...aliases('|| concat', concat),
  concat_ws: [concatWith, form('varchar, array(varchar) -> varchar', (separator, parts) => joined(parts, separator))],
  length: [native('varchar -> bigint', 'length'), native('varbinary -> bigint', 'octet_length')],
  lower: native('varchar -> varchar', 'lower'),
  // DuckDB turns ß into its capital, which Athena leaves alone.
  upper: form('varchar -> varchar', (text) => {
    const around = eachOf(`string_split(${text}, 'ß')`, (e) => `upper(${e})`);
    return `CASE WHEN contains(${text}, 'ß') THEN array_to_string(${around}, 'ß') ELSE upper(${text}) END`;
  }),
  trim: trimmer('trim'),
  ltrim: trimmer('ltrim'),
  rtrim: trimmer('rtrim'),
  lpad: padder('lpad'),
  rpad: padder('rpad'),
  ...aliases('substr substring', substring),
  strpos: [native('varchar, varchar -> bigint', 'strpos'), occurrence((places) => places)],
  strrpos: occurrence((places) => `list_reverse(${places})`),
  starts_with: native('varchar, varchar -> boolean', 'starts_with'),
  replace,
  reverse: form('varchar -> varchar', (text) => `array_to_string(list_reverse(string_split(${text}, '')), '')`),
  translate: native('varchar, varchar, varchar -> varchar', 'translate'),
  // DuckDB counts bytes.
  levenshtein_distance: form('varchar, varchar -> bigint', (a, b) =>
    notLocalIf(
      `strlen(${a} || ${b}) <> length(${a} || ${b})`,
      'levenshtein_distance beyond ASCII',
      `levenshtein(${a}, ${b})`,
    ),
  ),
  split,
  split_part: form('varchar, varchar, bigint -> varchar', (text, delimiter, index) =>
    failIf(
      `${index} < 1`,
      'split_part counts from 1',
      unlessNull([delimiter], `string_split(${text}, ${delimiter})[${index}]`),
    ),
  ),
  split_to_map: splitToMap,
  chr: form('bigint -> varchar', (code) => `chr(CAST(${code} AS INTEGER))`),
  codepoint: form('varchar -> integer', (text) =>
    failIf(`length(${text}) <> 1`, 'codepoint takes one character', `unicode(${text})`, text),
  ),
  to_utf8: native('varchar -> varbinary', 'encode'),
  from_utf8: native('varbinary -> varchar', 'decode'),
  to_hex: native('varbinary -> varchar', 'hex'),
  from_hex: form('varchar -> varbinary', (text) =>
    failIf(`length(${text}) % 2 = 1`, 'Hexadecimal text needs two digits for each byte', `unhex(${text})`, text),
  ),
  to_base64: native('varbinary -> varchar', 'to_base64'),
  from_base64: form(
    'varchar -> varbinary',
    (text) => `from_base64(${text} || repeat('=', (4 - length(${text}) % 4) % 4))`,
  ),
  md5: digest('md5'),
  sha1: digest('sha1'),
  sha256: digest('sha256'),
  hmac_md5: hmac('md5'),
  hmac_sha1: hmac('sha1'),
  hmac_sha256: hmac('sha256'),
  uuid: native('-> uuid', 'uuid'),
  url_extract_protocol: decodedPart(1),
  url_extract_host: form('varchar -> varchar', (url) => hostPart(url, (host) => host)),
  url_extract_port: form('varchar -> bigint', (url) => `nullif(${hostPart(url, () => urlPart(url, 3))}, '')`),
  url_extract_path: decodedPart(4),
  url_extract_query: decodedPart(5),
  url_extract_fragment: decodedPart(6),
  url_extract_parameter: form('varchar, varchar -> varchar', (url, name) => {
    const pairs = `list_filter(string_split(${urlPart(url, 5)}, '&'), lambda e: split_part(e, '=', 1) = ${name})`;
    return formDecoded(`substr(${pairs}[1], length(${name}) + 2)`);
  }),
  url_decode: form('varchar -> varchar', formDecoded),
  url_encode: form('varchar -> varchar', (text) => {
    return `replace(replace(replace(url_encode(${text}), '%20', '+'), '%2A', '*'), '~', '%7E')`;
  }),
};
