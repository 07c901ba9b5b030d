/**
 * `count` looks at the table alone, and `search` everywhere. `remove` rewrites what holds a match. `verify` deletes
 * the versions that this has replaced, and searches again. `sweep` takes erased people out of new uploads.
 */
export type Pass = 'count' | 'search' | 'remove' | 'verify' | 'sweep';

/** An execution's input. It names no one. */
export interface PassRequest {
  readonly kind: 'erasure';
  readonly pass: Pass;
  /** The id of the stored request that has the ids. A sweep has none. */
  readonly request?: string;
  /** Work that was staged before this time, in epoch milliseconds, may hold the people. */
  readonly since: number;
  /** Whether it stages nothing. */
  readonly dryRun: boolean;
}

export const passRequest = (pass: Pass, since = 0, request?: string): PassRequest => ({
  kind: 'erasure',
  pass,
  request,
  since,
  dryRun: pass !== 'remove' && pass !== 'sweep',
});
