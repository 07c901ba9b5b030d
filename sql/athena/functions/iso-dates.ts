import { quoteText } from '../../../model/core/sql-text';
import { failIf, once } from '../values';
import { fromWallClock, normalPlace } from '../zones';
import { form, type Functions } from './definition';

/** A year, and perhaps a month and day, a week and weekday, or a day of the year. */
const DAY = String.raw`\d{4}(?:-\d\d?(?:-\d\d?)?|-[Ww]\d\d?(?:-[1-7])?|-\d{3})?`;
const TIME = quoteText(
  String.raw`^(${DAY})(?:T([01]?\d|2[0-3])(?::(\d\d?)(?::(\d\d?(?:\.\d{1,3})?)\d*)?)?(Z|[+-]\d\d(?::?\d\d)?)?)?$`,
);

/** The date of a text that matches DAY. */
const dateOf = (sql: string): string =>
  once([sql], (text) => {
    const part = (index: number): string =>
      `CAST(coalesce(nullif(ltrim(split_part(${text}, '-', ${index}), 'Ww'), ''), '1') AS INTEGER)`;
    const [year, second, third] = [part(1), part(2), part(3)];
    // The first week of a year is the one with 4 January.
    const byWeek = `CAST(date_trunc('week', make_date(${year}, 1, 4)) AS DATE) + (${second} - 1) * 7 + ${third} - 1`;
    const byDay = `make_date(${year}, 1, 1) + ${second} - 1`;
    return (
      `CASE WHEN ${text} IS NULL THEN NULL ` +
      `WHEN contains(upper(${text}), 'W') THEN ${failIf(`isoyear(${byWeek}) <> ${year}`, 'The year has no such week', byWeek, text)} ` +
      `WHEN length(split_part(${text}, '-', 2)) = 3 THEN ${failIf(`year(${byDay}) <> ${year}`, 'The year has no such day', byDay, text)} ` +
      `ELSE make_date(${year}, ${second}, ${third}) END`
    );
  });

function timeOf(text: string): string {
  const group = (index: number, absent: string): string =>
    `coalesce(nullif(regexp_extract(${text}, ${TIME}, ${index}), ''), '${absent}')`;
  const clock = `CAST(${[2, 3, 4].map((index) => group(index, '0')).join(" || ':' || ")} AS TIME)`;
  const time = fromWallClock(
    `(${dateOf(`regexp_extract(${text}, ${TIME}, 1)`)} + ${clock})`,
    normalPlace(group(5, 'Z')),
  );
  return failIf(`NOT regexp_matches(${text}, ${TIME})`, 'This is not a time like 2020-01-31T12:00:00Z', time, text);
}

export const ISO_DATES: Functions = {
  from_iso8601_timestamp: form('varchar -> timestamp with time zone', timeOf),
  from_iso8601_date: form('varchar -> date', (text) =>
    failIf(`NOT regexp_full_match(${text}, '${DAY}')`, 'This is not a date like 2020-01-31', dateOf(text), text),
  ),
};
