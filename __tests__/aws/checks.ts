import assert from 'node:assert/strict';

export interface Subject {
  readonly environment: string;
  /** Runs a command in the project and gives what it printed. Throws if it fails. */
  lakewright(...args: string[]): Promise<string>;
  /** Repeats a check until it passes or the pipelines have had their time. */
  eventually(check: () => Promise<void>): Promise<void>;
  /** The files to send to a dataset. */
  inputsOf(dataset: string): readonly string[];
}

const yesterday = () => new Date(Date.now() - 86_400_000).toISOString().slice(0, 10);

/**
 * For each shipped pipeline, a check that sends the same files to the local lake and to a deployed environment, and
 * holds the environment to the local answers. They use nothing but the commands. `source_file` is not compared,
 * because `run` names a file by its path and `send` by its name.
 */
export function pipelineChecks({ environment, lakewright, eventually, inputsOf }: Subject) {
  const deployed = (...args: string[]) => lakewright(...args, '--env', environment);

  async function send(dataset: string) {
    await lakewright('run', dataset, ...inputsOf(dataset));
    await deployed('send', dataset, ...inputsOf(dataset), '--allow-rejects');
  }

  async function agree(...command: string[]) {
    const args = [...command, '--format', 'csv'];
    const local = await lakewright(...args);
    assert.match(local, /\n.+\n/, `The local lake has no row for: ${command.join(' ')}`);
    await eventually(async () => assert.equal(await deployed(...args), local));
  }

  const filesReach = (dataset: string, states: RegExp) =>
    eventually(async () => {
      const files = JSON.parse(await deployed('status', dataset, '--format', 'json'));
      assert.notDeepEqual(files, []);
      for (const { file, state, reason } of files) assert.match(state, states, `${file} is ${state}. ${reason}`);
    });

  /** Every projected partition that a query may read costs it a listing. */
  async function inPartitionsOf(table: string) {
    const rows = JSON.parse(await lakewright('query', `SELECT DISTINCT dt FROM ${table}`, '--format', 'json'));
    return `dt IN (${rows.map(({ dt }) => `'${dt}'`)})`;
  }

  return {
    async people() {
      await send('people');
      const rows = `SELECT firstname, lastname, age FROM people_deduplicated WHERE dt >= '${yesterday()}'`;
      await agree('query', `${rows} ORDER BY 1, 2`);
      await agree('rejects', 'people', '--summary');
    },

    async weather() {
      await send('weather');
      const columns = 'dt, observed_at, city, description, temperature, wind_speed, humidity';
      const rows = `SELECT ${columns} FROM weather_deduplicated WHERE ${await inPartitionsOf('weather')}`;
      await agree('query', `${rows} ORDER BY ${columns}`);
      await agree('query', 'highest_temperature', '--param', 'cities=Beijing,Tokyo', '--param', 'month=2024-09');
      await agree('rejects', 'weather', '--summary');
    },

    async uploads() {
      await send('uploads');
      // Starts the run that would otherwise wait for its schedule.
      await deployed('replay', 'uploads');
      const columns = 'order_id, ordered_on, product, quantity, amount, note, discount';
      await agree('query', `SELECT ${columns} FROM uploads ORDER BY order_id`);
    },

    async fisheries() {
      await send('fish_catch');
      await filesReach('fish_catch', /^landed$/);
      await agree('query', 'fiji_value_eez_and_open_seas');
      // Engines add doubles in different orders.
      const weights = 'SELECT year, where_caught, country, round(total_weight, 4) AS tonnes FROM mackerels_catch';
      await agree('query', `${weights} ORDER BY 1, 2, 3`);
    },

    async taxi() {
      await send('green_trips');
      await filesReach('green_trips', /^(landed|loaded)$/);
      const totals = 'count(*) AS trips, count(vendorid) AS with_vendor, sum(total_amount) AS total';
      const months = `SELECT dt, ${totals} FROM green_trips WHERE ${await inPartitionsOf('green_trips')}`;
      await agree('query', `${months} GROUP BY dt ORDER BY dt`);
    },

    async shop() {
      for (const stream of ['events', 'order_changes']) {
        await send(stream);
        await agree('query', `SELECT count(*) FROM ${stream}_deduplicated WHERE ${await inPartitionsOf(stream)}`);
      }
      // These two run the statements that only Athena has: CREATE TABLE, OPTIMIZE and VACUUM.
      await deployed('check');
      await deployed('refresh', '--compact');
      for (const table of ['orders', 'sessions', 'daily_users', 'daily_revenue']) {
        await agree('query', `SELECT * FROM ${table} ORDER BY 1, 2`);
      }
    },

    async warehouse() {
      await deployed('load');
      await filesReach('green_trips', /^loaded$/);
      const facts = 'pickup_date, vendor, payment_type, count(*) AS trips, sum(total_amount) AS total';
      await agree('query', `SELECT ${facts} FROM trip_facts GROUP BY 1, 2, 3 ORDER BY 1, 2, 3`);
    },
  };
}

/** Erases a customer of the shop from both lakes. It needs the shop's check to have run. */
export async function erasureCheck({ environment, lakewright }: Pick<Subject, 'environment' | 'lakewright'>) {
  const deployed = (...args: string[]) => lakewright(...args, '--env', environment);
  const erase = ['erase', 'customer', 'u2'];
  assert.match(await deployed(...erase, '--dry-run'), /events, table: \d/);
  await lakewright(...erase);
  // It fails unless its last search finds nothing.
  await deployed(...erase, '--yes');
  assert.match(await deployed(...erase, '--dry-run'), /Would be removed: nothing/);
  for (const table of ['orders', 'sessions', 'daily_users', 'daily_revenue']) {
    const query = ['query', `SELECT * FROM ${table} ORDER BY 1, 2`, '--format', 'csv'];
    const rows = await deployed(...query);
    assert.doesNotMatch(rows, /\bu2\b/);
    assert.equal(rows, await lakewright(...query));
  }
}
