import { DeclarationError } from '../../model/core/errors';
import type { Platform } from '../../model/platform/platform';
import { personalDatasets } from '../../model/privacy/plan';
import { Sensitivity } from './sensitive-columns';

/** Throws a declaration error for each place that would keep a person through an erasure. */
export function assertErasable(platform: Platform): void {
  const personal = Sensitivity.personal(platform);
  const histories = platform.tables.flatMap((table) => {
    const [found] = table.onExpiry === 'keep' ? personal.columnsOf(table) : [];
    if (!found) return [];
    const fix =
      table.kind === 'keyed-table'
        ? "Set onExpiry: 'follow', and keep what you need in a derived table without that column."
        : "Leave the column out, or set onExpiry: 'follow'.";
    return `${table.kind} "${table.name}": it keeps its history, where no erasure reaches, and its column ${found[0]} comes from ${found[1]}. ${fix}`;
  });
  const unreadable = personalDatasets(platform).flatMap((dataset) =>
    dataset.kind === 'stream' && dataset.format === 'orc'
      ? `stream "${dataset.name}": no one can be erased from ORC files. Use format: 'parquet'.`
      : [],
  );
  if (histories.length + unreadable.length > 0) throw new DeclarationError([...histories, ...unreadable]);
}
