import { fork, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import type { Stream } from 'lakewright';
import { FolderStore } from '../runtime/folder-store';
import type { ObjectStore } from '../runtime/object-store';
import { changeList, erasedPeople } from '../engine/erased/list';
import { answerFirehose, type FirehoseEvent } from '../engine/streams/firehose';
import { KeptRecords } from '../engine/streams/kept';
import { Validator, type AnyTransform } from '../engine/streams/validator';
import { sumOf } from '../model/core/lists';
import { people } from '../pipelines/people';
import { weather } from '../pipelines/weather';
import transform from '../pipelines/weather/weather.transform';
import { printTable, scratch } from './measure';
import { powertoolsValidator } from './peers/powertools-validator';
import { batchOf, many, person, SHAPES } from './validator-inputs';

type Handler = (event: FirehoseEvent) => Promise<{ records: { result: string }[] }>;

const BATCHES_A_TURN = 5;
const WARMING_TURNS = 10;
const TIMED_TURNS = 10;
/** Two processes that run the same code can differ by a tenth for as long as they live, so several pairs are timed. */
const RACES = 10;
const ERASED_PEOPLE = 100_000;
/** The competitors are told where the benchmark has written the list. */
const lists = new FolderStore(require.main === module ? process.argv[2]! : scratch);
const nothing = (): Promise<undefined> => Promise.resolve(undefined);

/** Sources and rejections are packed and compressed, but go nowhere. */
function lakewright(stream: Stream, keeps: boolean, onRows?: (rows: number) => void): Handler {
  const validator = new Validator(stream, stream.transform ? (transform as AnyTransform) : undefined);
  validator.erasedPeople = erasedPeople(lists, stream);
  const kept = keeps
    ? new KeptRecords({ put: nothing } as unknown as ObjectStore, {
        sources: '',
        rejected: '',
        partition: stream.partition,
      })
    : { putSources: nothing, putFeeds: nothing, putRejections: nothing };
  return (event) =>
    answerFirehose(event, {
      validator,
      kept,
      putBack: nothing,
      report: (n) => onRows?.(n.LandedRows + n.RejectedRows),
    });
}

/** The CPU seconds, on all threads, that one batch takes. Several are timed together, with their garbage. */
async function turn(handler: Handler, event: FirehoseEvent): Promise<number> {
  const start = process.cpuUsage();
  for (let batch = 0; batch < BATCHES_A_TURN; batch++) await handler(event);
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1e6 / BATCHES_A_TURN;
}

/** The stream's first column is looked up in a long list of erased people, none of whom has a row. */
async function withErasures(stream: Stream): Promise<Handler> {
  const columns = stream.columns.map((column, index) => (index === 0 ? { ...column, identifies: 'customer' } : column));
  if (!(await erasedPeople(lists, { columns })())) throw new Error('There is no list of erased people.');
  return lakewright({ ...stream, columns }, true);
}

const SIDES = {
  weather: () => lakewright(weather, true),
  'weather, keeping nothing': () => lakewright(weather, false),
  'weather, with erasures': () => withErasures(weather),
  people: () => lakewright(people, true),
  'people, with erasures': () => withErasures(people),
  powertools: () => powertoolsValidator(nothing),
  'powertools, keeping nothing': () => powertoolsValidator(),
};

type Side = keyof typeof SIDES;

interface Entry {
  readonly side: Side;
  readonly event: FirehoseEvent;
}

type Races = Record<'first' | 'second' | 'ratio' | 'least' | 'greatest', number>;

/** Answers the entry with its verdicts, and each later message with a turn. */
async function compete(): Promise<void> {
  const [{ side, event }] = (await once(process, 'message')) as [Entry];
  const handler: Handler = await SIDES[side]();
  process.on('message', () => void turn(handler, event).then((seconds) => process.send?.(seconds)));
  process.send?.((await handler(event)).records.map(({ result }) => result).join());
}

async function ask<T>(child: ChildProcess, message: object): Promise<T> {
  child.send(message);
  return (await once(child, 'message'))[0] as T;
}

/** Each has its own process, as in Lambda, so that neither collects the other's garbage. They take turns. */
async function race(pair: readonly [Side, Side], event: FirehoseEvent): Promise<number[]> {
  const sides = pair.map((side) => ({
    side,
    child: fork(__filename, [scratch], { execArgv: [] }),
    turns: [] as number[],
  }));
  try {
    const verdicts = await Promise.all(sides.map(({ side, child }) => ask(child, { side, event })));
    if (verdicts[0] !== verdicts[1]) throw new Error('The two validators disagree.');
    for (let round = 0; round < WARMING_TURNS + TIMED_TURNS; round++) {
      for (const { child, turns } of sides) turns.push(await ask(child, {}));
    }
    return sides.map(({ turns }) => sumOf(turns.slice(WARMING_TURNS), (seconds) => seconds) / TIMED_TURNS);
  } finally {
    for (const { child } of sides) child.disconnect();
  }
}

/** Each side's mean time, the ratio of the second's to the first's, and the range of that ratio among the races. */
async function races(pair: readonly [Side, Side], event: FirehoseEvent): Promise<Races> {
  const results: number[][] = [];
  while (results.length < RACES) results.push(await race(pair, event));
  const meanOf = (side: number): number => sumOf(results, (times) => times[side]!) / RACES;
  const ratios = results.map(([first = NaN, second = NaN]) => second / first);
  const [first, second] = [meanOf(0), meanOf(1)];
  return { first, second, ratio: second / first, least: Math.min(...ratios), greatest: Math.max(...ratios) };
}

export async function againstPowertools(event: FirehoseEvent): Promise<void> {
  const rows = [];
  for (const keeps of [true, false]) {
    const { first, second, ...ratios } = await races(
      keeps ? ['weather', 'powertools'] : ['weather, keeping nothing', 'powertools, keeping nothing'],
      event,
    );
    rows.push({
      job: keeps ? 'validate, and compress sources and rejections' : 'validate only',
      'Lakewright records/s': event.records.length / first,
      'Powertools with zod records/s': event.records.length / second,
      ...ratios,
    });
  }
  printTable('Validator: real weather records in 1 MB batches, by CPU time', rows);
}

export async function erasures(observations: FirehoseEvent): Promise<void> {
  // A validator only reads the list, so writing it must leave no garbage in that process.
  const ids = many(ERASED_PEOPLE, 0, (index) => `erased-${index}`);
  await changeList(lists, 'customer', 'add', ids);
  const rows = [];
  for (const [input, event] of [
    ['weather', observations],
    ['people', batchOf(person.json)],
  ] as const) {
    const { first, second, ratio, least, greatest } = await races([input, `${input}, with erasures`], event);
    rows.push({
      input,
      'ms a batch': first * 1000,
      'with the list': second * 1000,
      'more, %': (ratio - 1) * 100,
      least: (least - 1) * 100,
      greatest: (greatest - 1) * 100,
    });
  }
  printTable('Validator: the cost of a list of 100,000 erased people, by CPU time', rows);
}

export async function shapes(): Promise<void> {
  const table = [];
  for (const [input, stream, recordAt] of SHAPES) {
    let rows = 0;
    const [handler, event] = [lakewright(stream, true, (seen) => (rows = seen)), batchOf(recordAt)];
    await turn(handler, event);
    const seconds = await turn(handler, event);
    table.push({ input, rows, 'ms a batch': seconds * 1000, 'rows/s': rows / seconds });
  }
  printTable('Validator: other inputs in 1 MB batches, by CPU time', table);
}

if (require.main === module) void compete();
