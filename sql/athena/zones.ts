import { failIf, held, holding, member, once, unlessNull } from './values';

// A timestamp with time zone is held as an instant in UTC and a place: 'UTC', an offset like '+09:00', or a zone's name.

export const instantOf = (zoned: string): string => member(zoned, 'instant');
export const placeOf = (zoned: string): string => member(zoned, 'place');

export const zonedAt = (instant: string, place: string): string =>
  once([instant, place], (i, p) => unlessNull([i, p], `struct_pack(instant := ${i}, place := ${p})`));

const isOffset = (place: string): string => `left(${place}, 1) IN ('+', '-')`;
const offsetOf = (place: string): string =>
  `to_minutes(CAST(left(${place}, 3) AS INTEGER) * 60 + CAST(left(${place}, 1) || right(${place}, 2) AS INTEGER))`;

function shifted(time: string, place: string, sign: '+' | '-', byName: string): string {
  return `CASE WHEN ${place} = 'UTC' THEN ${time} WHEN ${isOffset(place)} THEN ${time} ${sign} ${offsetOf(place)} ELSE ${byName} END`;
}

const clockIn = (name: string, instant: string): string => `timezone(${name}, timezone('UTC', ${instant}))`;

/** The time on the clocks of its own zone. */
export const wallClock = (zoned: string): string =>
  once([zoned], (z) => shifted(instantOf(z), placeOf(z), '+', clockIn(placeOf(z), instantOf(z))));

/**
 * When clocks go back, a time comes twice. DuckDB takes the second and Athena the first.
 * @param near an instant whose offset from UTC Athena keeps instead, if the time has it too.
 */
export function fromWallClock(time: string, place: string, near?: string): string {
  if (place === "'UTC'") return zonedAt(time, place);
  return once([time, place, near ?? 'NULL'], (t, p, n) => {
    const orElse = (otherwise: string, reference: string): string => {
      const instant = held('guess', 0);
      const fits = `CASE WHEN ${clockIn(p, instant)} = ${t} THEN ${instant} END`;
      return `coalesce(${holding('guess', [`${t} - (${clockIn(p, reference)} - ${reference})`], fits)}, ${otherwise})`;
    };
    const first = orElse(`timezone('UTC', timezone(${p}, ${t}))`, `(${t} - INTERVAL 1 DAY)`);
    return zonedAt(shifted(t, p, '-', near ? orElse(first, n) : first), p);
  });
}

/** A time on the clocks of a named zone. One that they skip when they go forward becomes the time that they show instead. */
export const skippingGap = (time: string, name: string): string => `timezone(${name}, timezone(${name}, ${time}))`;

/** A zone as users write it, in the form that Athena prints. */
export const normalPlace = (zone: string): string =>
  once([zone], (z) => {
    const offset = `rpad(left(${z}, 3) || ':' || replace(substr(${z}, 4), ':', ''), 6, '0')`;
    const named = failIf(`NOT contains(${z}, '/')`, 'Athena knows no such time zone', z, z);
    return (
      `CASE WHEN regexp_full_match(${z}, '(?i)z|(etc/)?(utc?|gmt)|[+-]00(:?00)?') THEN 'UTC' ` +
      `WHEN regexp_full_match(${z}, '[+-]\\d\\d(:?\\d\\d)?') THEN ${offset} ELSE ${named} END`
    );
  });

export const offsetMinutes = (zoned: string): string =>
  once([zoned], (z) => `date_sub('minute', ${instantOf(z)}, ${wallClock(z)})`);

/** Such as `+09:00`. */
export const offsetText = (zoned: string): string =>
  once(
    [offsetMinutes(zoned)],
    (m) => `printf('%s%02d:%02d', CASE WHEN ${m} < 0 THEN '-' ELSE '+' END, abs(${m}) // 60, abs(${m}) % 60)`,
  );
