import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import fc from 'fast-check';
import { stream } from 'lakewright';
import { rebuildStream } from '../../../engine/repair/rebuild-stream';
import { replayStream } from '../../../engine/repair/replay-stream';
import { runStream } from '../../../engine/stream-runs/run-stream';
import { LakewrightError } from '../../../model/core/errors';
import { listAll } from '../../../runtime/object-store';
import { tempFolder } from '../../support/files';
import { jsonLines, lakeOf, mortal, transformOf } from './lake';
import { DAYS, RELEASES, StreamModel } from './stream-model';

// LAKEWRIGHT_SEQUENCES=2000 runs the long set, and LAKEWRIGHT_SEED picks other sequences.
const SEQUENCES = Number(process.env.LAKEWRIGHT_SEQUENCES ?? 4);
const SEED = Number(process.env.LAKEWRIGHT_SEED ?? 13);

// Starting DuckDB would be most of each command's time. A task's tables are temporary, so a connection keeps them apart.
jest.mock('../../../runtime/duckdb', () => {
  const { mkdtempSync, rmSync: remove } = jest.requireActual('node:fs');
  const started = jest.requireActual('@duckdb/node-api').DuckDBInstance.create(':memory:', { threads: '1' });
  async function withDuckDb(work) {
    const [connection, scratch] = [
      await (await started).connect(),
      mkdtempSync(`${jest.requireActual('node:os').tmpdir()}/model-`),
    ];
    return work({ connection, scratch, runApart: (sql) => connection.run(sql) }).finally(
      () => (connection.closeSync(), remove(scratch, { recursive: true })),
    );
  }
  return { withDuckDb };
});

const transforms = Object.fromEntries(
  Object.entries(RELEASES).map(([name, code]) => [name, transformOf(String(code))]),
);
const TINY_TASKS = { objects: 1, partitions: 1, tasks: 2 };

const maybe = (arbitrary, freq = 2) => fc.option(arbitrary, { nil: undefined, freq });
const often = fc.constantFrom(true, true, false);
const numbers = fc.integer({ min: 0, max: 9 });
const inputsOf = (list) => list.map((n) => ({ n, day: DAYS[n % 2] }));
const contents = fc.oneof(fc.constantFrom([0, 1, 2], [2, 3, 5, 6]), fc.array(numbers, { minLength: 1, maxLength: 5 }));
const run = fc.record({
  name: fc.constant('run'),
  path: fc.constantFrom('a', 'b'),
  inputs: contents.map(inputsOf),
  changed: fc.constantFrom(undefined, 'replace', 'replace', 'append'),
});
const rebuild = fc.record({
  name: fc.constant('rebuild'),
  day: fc.constantFrom(undefined, undefined, undefined, ...DAYS),
  allowRejects: often,
  allowDrops: often,
  allSources: fc.boolean(),
  excluded: fc.oneof(fc.constant(undefined), fc.constant(undefined), numbers),
  tiny: fc.constantFrom(false, false, true),
});
const command = fc
  .tuple(
    fc.oneof(run, run, rebuild, rebuild, fc.constant({ name: 'replay' })),
    fc.oneof(fc.constant(undefined), fc.integer({ min: 0, max: 999 })),
  )
  .map(([chosen, killAt]) => ({ ...chosen, killAt }));
const step = fc.record({
  release: maybe(fc.constantFrom(...Object.keys(RELEASES))),
  accident: fc.constantFrom('day', 'month', 'lose sources', ...Array(9).fill(undefined)),
  commands: fc.oneof({ arbitrary: fc.tuple(command), weight: 3 }, fc.tuple(command, command)),
});
const sequence = fc.tuple(run, fc.array(step, { minLength: 2, maxLength: 5 }));

let database;
beforeAll(async () => {
  database = await (await DuckDBInstance.create(':memory:', { threads: '1' })).connect();
  jest.spyOn(console, 'error').mockReturnValue();
});
afterAll(() => database.closeSync());

const tally = { commands: 0, refused: 0, 'killed before the commit': 0, 'killed after it': 0, pairs: 0 };

/** The real lake beside its model. */
class Trial {
  readonly folder = tempFolder();
  model = new StreamModel();
  /** A killed command has left committed work, which the next one publishes. */
  isHalfPublished = false;

  get lake() {
    const { release, every, version } = this.model;
    const columns = { n: 'int', day: 'date', mark: 'int' };
    const dataset = stream('events', { columns, partition: { by: 'day', every }, transform: transforms[release] });
    return { dataset, ...lakeOf(dataset, this.folder, { version }) };
  }

  async carryOut(target, { name, path, changed, day, excluded, tiny, ...flags }) {
    const { dataset } = this.lake;
    if (name === 'replay') return replayStream(target, dataset);
    if (name === 'run') {
      const [refusal] = (await runStream(target, dataset, [join(this.folder, path)], { changed })).refusals;
      if (refusal) throw new LakewrightError(refusal);
      return;
    }
    const range = day && { from: this.model.dt(day), to: this.model.dt(day) };
    const exclude = excluded === undefined ? undefined : `n = ${excluded}`;
    await rebuildStream(target, dataset, { ...flags, ...range, exclude, limits: tiny ? TINY_TASKS : {} });
  }

  async take({ release, accident, commands }) {
    if (release) this.model.release = release;
    if (accident === 'lose sources' && !this.isHalfPublished) {
      rmSync(join(this.folder, 'lake/sources'), { recursive: true, force: true });
      this.model.loseSources();
    } else if (accident === 'day' || accident === 'month') this.model.accept(accident);

    const files = Object.fromEntries(commands.filter(({ path }) => path).map(({ path, inputs }) => [path, inputs]));
    for (const [path, inputs] of Object.entries(files)) writeFileSync(join(this.folder, path), jsonLines(inputs));
    const turns = [];
    await Promise.all(
      commands.map(async (chosen) => {
        const turn = { ...chosen, inputs: files[chosen.path] };
        // About as many writes as the command makes, so that each of them is the fatal one in some sequence.
        const writes = chosen.tiny ? 50 : chosen.name === 'replay' ? 16 : 26;
        const { target, life } = mortal(this.lake.target, chosen.killAt % writes, () => turns.push(turn));
        turn.life = life;
        turn.error = await this.carryOut(target, turn).then(
          () => undefined,
          (error) => error,
        );
      }),
    );
    if (commands.length > 1) tally.pairs++;
    for (const turn of turns) this.follow(turn);
    if (!this.isHalfPublished) await this.compare();
  }

  /** Does to the model what a command should have done, in the order in which the commands got the lease. */
  follow({ life, error, ...chosen }) {
    tally.commands++;
    if (life.isDead) {
      tally[life.hasCommitted ? 'killed after it' : 'killed before the commit']++;
      if (!life.hasCommitted) return;
      expect(this.model[chosen.name](chosen)).toBe(true);
      this.isHalfPublished = true;
      return;
    }
    if (error && !(error instanceof LakewrightError)) throw error;
    if (error) tally.refused++;
    expect([error?.message, this.model[chosen.name](chosen)]).toEqual([error?.message, !error]);
    this.isHalfPublished = false;
  }

  async compare() {
    const { store, layout, dataset, rejects } = this.lake;
    const paths = (await listAll(store, layout.table(dataset))).map(({ key }) => `'${store.location(key)}'`);
    const sql = `SELECT concat_ws(' ', n, mark, dt), record_id FROM read_parquet([${paths}], hive_types = {dt: VARCHAR})`;
    const rows = paths.length > 0 ? (await database.runAndReadAll(sql)).getRows() : [];
    expect(rows.map(([row]) => row).sort()).toEqual(this.model.rows);
    expect(new Set(rows.map(([, id]) => id)).size).toBe(rows.length);
    expect((await rejects()).map(({ input }) => JSON.parse(input).n).sort()).toEqual(this.model.rejections);
  }
}

test(
  `${SEQUENCES} sequences of commands, with kills and two at once, leave the rows and rejections of the model`,
  async () => {
    const property = fc.asyncProperty(sequence, async ([first, steps]) => {
      const trial = new Trial();
      for (const each of [{ commands: [first] }, ...steps]) await trial.take(each);
      if (trial.isHalfPublished) await trial.take({ commands: [{ name: 'replay' }] });
      rmSync(trial.folder, { recursive: true });
    });
    await fc.assert(property, {
      numRuns: SEQUENCES,
      seed: SEED,
      unbiased: true,
      endOnFailure: true,
      includeErrorInReport: true,
    });
    if (process.env.LAKEWRIGHT_SEQUENCES) console.log(tally);
  },
  120_000 + SEQUENCES * 20_000,
);
