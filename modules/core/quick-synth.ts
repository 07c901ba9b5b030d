import { resolveTokens, Tokenization, type ResolveOptions } from './cdktf';
import { isPlainObject, MAY_HOLD_TOKEN } from './escaping';

/** cdktf's stand-ins for numbers are all negative. */
const mayBeToken = (value: unknown): boolean =>
  typeof value === 'string' ? MAY_HOLD_TOKEN.test(value) : typeof value === 'number' && value < 0;

/**
 * Gives what `Tokenization.resolve` gives, but hands cdktf only the parts that may hold a token. cdktf builds several
 * closures for each key and value, and goes over a whole stack twice, although few values hold a token.
 */
export function resolveSparingly(whole: unknown, { scope, resolver, preparing = false }: ResolveOptions): unknown {
  const path: string[] = [];
  const within = (key: string | number, value: unknown): unknown => {
    if (typeof value !== 'object' && typeof value !== 'function' && !mayBeToken(value)) return value;
    path.push(String(key));
    const resolved = visit(value);
    path.pop();
    return resolved;
  };
  function visit(value: unknown): unknown {
    if (Array.isArray(value) && !value.some(mayBeToken))
      return value.map((item, index) => within(index, item)).filter((item) => item !== undefined);
    const keys = isPlainObject(value) && !Tokenization.isResolvable(value) ? Object.keys(value) : undefined;
    if (!keys || keys.some(mayBeToken)) return resolveTokens(value, { scope, resolver, preparing, prefix: [...path] });
    const resolved: Record<string, unknown> = {};
    for (const key of keys) {
      const item = within(key, (value as Record<string, unknown>)[key]);
      if (item !== undefined) resolved[key] = item;
    }
    return resolved;
  }
  return visit(whole);
}

/**
 * Runs `work` without the two habits of cdktf that take most of a synth: formatting a stack trace for every token and
 * nested block, and looking for tokens in values that hold none. The output is the same.
 */
export function withQuickSynth<T>(work: () => T): T {
  const [{ captureStackTrace }, { resolve }] = [Error, Tokenization];
  Error.captureStackTrace = () => {};
  Tokenization.resolve = resolveSparingly;
  try {
    return work();
  } finally {
    Error.captureStackTrace = captureStackTrace;
    Tokenization.resolve = resolve;
  }
}
