import { randomUUID } from 'node:crypto';
import { digestOf } from '../../model/core/digest';
import { groupBy } from '../../model/core/lists';
import { fileId } from '../../model/files/file-keys';
import type { ErasedPart } from '../../model/files/manifest';
import type { ErasedChanges } from '../../model/privacy/erased-changes';
import { concurrently } from '../../runtime/concurrently';
import type { Dock } from './file-set';

/** The lines that stand for a file's erased rows of one partition. */
export interface ErasedLines {
  readonly partition?: string;
  readonly lines: readonly string[];
}

/** Stages a file's erased changes. They are published, replaced and removed with its rows. */
export async function stageErased(
  { lake, prefixes }: Pick<Dock, 'lake' | 'prefixes'>,
  erasedChanges: ErasedChanges | undefined,
  file: string,
  erased: readonly ErasedLines[],
): Promise<ErasedPart[]> {
  if (!erasedChanges) return [];
  const filled = erased.filter(({ lines }) => lines.length > 0);
  return concurrently([...groupBy(filled, ({ partition }) => partition)], async ([partition, own]) => {
    const text = [...new Set(own.flatMap(({ lines }) => lines))].sort().join('\n');
    const key = `${erasedChanges.prefix}${fileId(file)}-${digestOf(`${partition} ${text}`, 16)}.jsonl`;
    const staged = `${prefixes.staging}${randomUUID()}`;
    await lake.put(staged, text);
    return { key, staged, bytes: Buffer.byteLength(text), partition };
  });
}

/** A landing's `erasedParts`, from several lists. Those with one key have the same lines. */
export function joinErased(...lists: (readonly ErasedPart[] | undefined)[]): { erasedParts?: ErasedPart[] } {
  const byKey = new Map(lists.flatMap((list) => list ?? []).map((part) => [part.key, part]));
  return byKey.size > 0 ? { erasedParts: [...byKey.values()] } : {};
}
