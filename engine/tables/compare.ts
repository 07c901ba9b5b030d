import { quoteName, quoteText } from '../../model/core/sql-text';
import { PERIOD } from '../../model/tables/names';
import { periodAt } from '../../model/tables/periods';
import type { DerivedSpec } from '../../model/tables/spec';
import type { Build } from '../../model/tables/state';
import { growingIfNeeded } from '../../runtime/duckdb-memory';
import { comparable, fullSelect, periodsSelect } from '../../sql/tables/select';
import type { Target } from '../core/target';
import { engineError, withEngine } from '../query/local-engine';
import { LakeCatalog } from '../query/local-lake';

/**
 * The first period in which an up-to-date incremental table differs from its full SELECT, or would if that period were
 * refreshed alone. The stored rows do not show the second, because one statement may have written all of them.
 */
export function firstDifference(target: Target, table: DerivedSpec, build: Build): Promise<string | undefined> {
  return withEngine(async ({ connection }) => {
    const lake = new LakeCatalog(connection, target);
    // A sum of doubles varies in its last digits, so those are cut.
    const values = table.columns.map(({ name, type }) =>
      type.kind === 'double' ? `printf('%.8e', ${quoteName(name)}) AS ${quoteName(name)}` : quoteName(name),
    );
    const write = async (start: string, select: string): Promise<unknown> => {
      const rows = await lake.translate(comparable(table, select));
      return growingIfNeeded(connection, () =>
        connection.run(`${start} SELECT ${values.join(', ')}, ${PERIOD} FROM (${rows})`),
      );
    };
    await write('CREATE TEMP TABLE expected AS', fullSelect(table));
    await write('CREATE TEMP TABLE stored AS', `SELECT * FROM ${quoteName(table.name)}`);
    await connection.run('CREATE TEMP TABLE alone AS FROM expected LIMIT 0');
    const periods = Object.keys(build.periods);
    for (const period of periods) await write('INSERT INTO alone', periodsSelect(table, [period], periods));

    const differences = ['stored', 'alone'].flatMap((other) => [
      `(FROM expected EXCEPT ALL FROM ${other})`,
      `(FROM ${other} EXCEPT ALL FROM expected)`,
    ]);
    // History has outlived the rows that it could be compared with.
    const since = table.history && build.history ? periodAt(build.history.sealedBefore, table.history.every) : '';
    const first = `SELECT coalesce(${PERIOD}, 'null') AS period FROM (${differences.join(' UNION ALL ')})
      WHERE period >= ${quoteText(since)} ORDER BY 1 LIMIT 1`;
    return (await connection.runAndReadAll(first)).getRows().map(String)[0];
  }).catch((error: unknown) => {
    throw engineError(error);
  });
}
