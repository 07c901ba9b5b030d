import { repeated } from '../core/text';
import { withDownstream } from '../platform/downstream';
import type { Platform } from '../platform/platform';
import { expiringSourcesOf } from '../tables/history';
import { contentsOf } from './declarations';
import { shapeOf } from './shape';
import { namedBy } from './subqueries';
import { WIDEST_TEXT } from './table';

/** Keeps a load's statements within the Data API's 100 KB, and a step within Step Functions' 256 KB. */
const MOST_COLUMN_TEXT = 12_000;
const MOST_EXPORT_TEXT = 40_000;

/** A table checks its other sources when it is declared, but cannot know what the names in a subquery stand for. */
function* historyFaults(platform: Platform): Generator<string> {
  for (const exported of contentsOf(platform.warehouse).exports) {
    const uses = namedBy(exported, platform.warehouse).filter((table) => !exported.uses.includes(table));
    const [dataset] = expiringSourcesOf({ uses });
    if (!dataset) continue;
    const fed = withDownstream(platform, [exported]);
    for (const { kind, name } of platform.tables.filter((table) => table.onExpiry === 'keep' && fed.has(table))) {
      yield (
        `${kind} "${name}": onExpiry is 'keep', but a subquery of "${exported.name}" reads "${dataset.name}", ` +
        "so every period changes when its rows expire. Use 'follow'."
      );
    }
  }
}

export function warehouseFaults(platform: Platform): string[] {
  const { tables, views, exports, migrations } = contentsOf(platform.warehouse);
  const faults = repeated(migrations.map(({ version }) => version).filter(Boolean)).map((version) => {
    const names = migrations.filter((each) => each.version === version).map(({ name }) => `"${name}"`);
    return `migration ${names.join(' and ')}: each has version ${version}. Give the newer one a higher version.`;
  });
  for (const view of views) {
    const place = `spectrum-view "${view.name}"`;
    const first = views.find(({ from }) => from === view.from);
    if (tables.some(({ name }) => name === view.name))
      faults.push(`${place}: the name is taken by a warehouse table. Rename one.`);
    if (view.from && first !== view)
      faults.push(`${place}: spectrum-view "${first?.name}" reads "${view.from.name}" already. Keep one.`);
  }
  for (const table of tables) {
    const letters = table.columns.map(({ name }) => name).join('", "').length;
    if (letters > MOST_COLUMN_TEXT || JSON.stringify(shapeOf(table)).length > WIDEST_TEXT) {
      faults.push(
        `warehouse-table "${table.name}": its columns are too many to load in one Data API call. Split the dataset.`,
      );
    }
  }
  for (const { name, tableColumns, join, where = '' } of exports) {
    const written = [
      ...tableColumns.flatMap((column) => [column.name, column.sql]),
      ...join.map(({ on }) => on),
      where,
    ];
    if (Buffer.byteLength(written.join(', ')) > MOST_EXPORT_TEXT) {
      faults.push(`export "${name}": its SQL is over 40 KB, too long for one Data API call. Split the export.`);
    }
  }
  return [...faults, ...historyFaults(platform)];
}
