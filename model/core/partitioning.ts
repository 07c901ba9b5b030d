import { generatedColumn, type Column } from './columns';
import type { Faults } from './faults';
import { calendarDate, oneOf, text } from './rules';
import { DAY_MS } from './time';

export type Period = 'hour' | 'day' | 'month';

export interface PartitionOptions<TimeColumn extends string = string> {
  /** The date or timestamp column that holds the event's time, in UTC. A file set needs one. @default a stream's time of arrival */
  readonly by?: TimeColumn;
  /** @default 'day' for streams, 'month' for files */
  readonly every?: Period;
  /** The first date that the table projects. Each period since then costs an unfiltered query one S3 listing. @default '2000-01-01' for files. For streams '2020-01-01', or '2025-01-01' by arrival */
  readonly since?: string;
}

export interface Partitioning {
  /** Undefined: by arrival. */
  readonly by?: string;
  readonly every: Period;
  readonly since: string;
}

export interface Projection extends Partitioning {
  /** @default PROJECTED_DAYS_AHEAD */
  readonly daysAhead?: number;
}

export const PARTITION_KEY = 'dt';

/** Athena's patterns. Each is as long as the start of an ISO time that it matches. */
export const PERIOD_FORMATS: Readonly<Record<Period, string>> = {
  hour: 'yyyy-MM-dd-HH',
  day: 'yyyy-MM-dd',
  month: 'yyyy-MM',
};

/** How far past the present a stream's table projects, for producers whose clocks or time zones run ahead. */
export const PROJECTED_DAYS_AHEAD = 2;

export function partitionColumn({ by, every }: Partitioning): Column {
  return generatedColumn(PARTITION_KEY, `The ${every} of ${by ?? 'arrival'} in UTC, as ${PERIOD_FORMATS[every]}`);
}

/** The `dt` of a UTC time written `yyyy-MM-dd`, with or without a clock time after a space or a T. */
export function partitionOf(time: string, every: Period): string {
  if (every === 'hour') return `${time.slice(0, 10)}-${time.slice(11, 13) || '00'}`;
  return time.slice(0, PERIOD_FORMATS[every].length);
}

/** The first and last `dt` that Athena generates at the time `now`. Values compare as text. */
export function projectedRange(
  { every, since, daysAhead = PROJECTED_DAYS_AHEAD }: Projection,
  now: number,
): { first: string; last: string } {
  const horizon = new Date(now + daysAhead * DAY_MS).toISOString();
  return { first: partitionOf(since, every), last: partitionOf(horizon, every) };
}

export function readPartitioning(
  faults: Faults,
  input: unknown,
  columns: readonly Column[],
  defaults: (byEventTime: boolean) => Omit<Partitioning, 'by'>,
): Partitioning {
  const { by, ...chosen } = faults.options('partition', input, {
    by: text(),
    every: oneOf('hour', 'day', 'month'),
    since: calendarDate,
  });
  const partitioning = { ...defaults(by !== undefined), ...chosen };
  if (by === undefined) return partitioning;

  const column = columns.find(({ name }) => name === by.toLowerCase());
  const times = columns.filter(({ type }) => type.kind === 'timestamp' || type.kind === 'date');
  if (!column || !times.includes(column)) {
    const what = column ? `has the type ${column.type.kind}` : 'is not a column';
    faults.add(
      `partition.by is "${by}", which ${what}. Timestamp columns: ${times.map((c) => c.name).join(', ') || 'none'}.`,
    );
  } else if (column.sensitive) {
    faults.add(
      `partition.by is "${by}", which is sensitive. Its values would show in dt and in S3's paths. Use another column.`,
    );
  } else if (column.type.kind === 'date' && partitioning.every === 'hour') {
    faults.add(`partition.every is "hour", but "${by}" is a date. Use "day" or "month".`);
  }
  return { by: by.toLowerCase(), ...partitioning };
}
