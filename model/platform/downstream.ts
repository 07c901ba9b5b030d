import type { Declaration } from '../core/declaration';
import type { Platform } from './platform';

/** These declarations, and all that read them by whatever path. */
export function withDownstream({ declarations }: Platform, sources: readonly Declaration[]): Set<Declaration> {
  const fed = new Set(sources);
  for (const source of fed) declarations.filter(({ uses }) => uses.includes(source)).forEach((user) => fed.add(user));
  return fed;
}
