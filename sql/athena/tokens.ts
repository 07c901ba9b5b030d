import { notLocal, refuse } from './errors';
import { COMMENT, QUOTED, STRING } from '../../model/core/sql-text';

export interface Token {
  readonly kind: 'word' | 'quoted' | 'string' | 'number' | 'symbol' | 'end';
  /** Without its quotes. */
  readonly text: string;
  readonly at: number;
  readonly end: number;
}

const TOKEN = new RegExp(
  [
    new RegExp(`(?<space>\\s+|${COMMENT})|(?<string>${STRING})|(?<quoted>${QUOTED})`),
    /(?<number>(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?(?!\w))/,
    /(?<word>[a-z_]\w*)/,
    /(?<symbol><>|!=|<=|>=|\|\||->|\/(?!\*)|[-+*%=<>(),.;?[\]])/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'iy',
);

const STRAY: Partial<Record<string, string>> = {
  "'": 'This text has no closing quote.',
  '"': 'This name has no closing quote.',
  '/': 'This comment is never closed.',
  '`': 'Athena quotes names with double quotes, not backquotes.',
  ':': 'Athena has no ":" operator. Write a cast as CAST(value AS type).',
};

export function tokenize(source: string): Token[] {
  const tokens: Token[] = [];
  for (let at = 0; at < source.length; at = TOKEN.lastIndex) {
    TOKEN.lastIndex = at;
    const found = Object.entries(TOKEN.exec(source)?.groups ?? {}).find(([, text]) => text !== undefined);
    if (/^(u&'|0[xob])/i.test(source.slice(at, at + 3))) notLocal('this kind of literal', at);
    if (!found && /^:[^:]/.test(source.slice(at, at + 2)) && tokens.some(({ text }) => /^json_object$/i.test(text)))
      notLocal('json_object()', at);
    if (!found) refuse(STRAY[source.charAt(at)] ?? 'This is not SQL. A name like this one needs double quotes.', at);
    const [kind, raw] = found;
    if (kind === 'space') continue;
    const quote = kind === 'string' || kind === 'quoted' ? raw.charAt(0) : undefined;
    const text = quote ? raw.slice(1, -1).replaceAll(quote + quote, quote) : raw;
    tokens.push({ kind: kind as Token['kind'], text, at, end: at + raw.length });
  }
  return [...tokens, { kind: 'end', text: '', at: source.length, end: source.length }];
}

const RESERVED = new Set(
  `alter and as between by case cast constraint create cross cube current_date current_time current_timestamp
  deallocate delete describe distinct drop else end escape except execute exists extract false for from full group
  grouping having in inner insert intersect into is join left like listagg localtime localtimestamp natural normalize
  not null on or order outer prepare recursive right rollup select skip table then trim true uescape union unnest using
  values when where with`.split(/\s+/),
);

/** A place in a statement's tokens. Phrases are keywords and symbols in lower case, with spaces between them. */
export class Cursor {
  private readonly tokens: readonly Token[];
  /** Each token as a phrase would name it. Other tokens match no phrase. */
  private readonly words: readonly (string | undefined)[];
  private position = 0;

  constructor(source: string) {
    this.tokens = tokenize(source);
    this.words = this.tokens.map(({ kind, text }) =>
      kind === 'word' || kind === 'symbol' ? text.toLowerCase() : undefined,
    );
  }

  peek(ahead = 0): Token {
    return this.tokens[Math.min(this.position + ahead, this.tokens.length - 1)] as Token;
  }

  next(): Token {
    this.position++;
    return this.peek(-1);
  }

  sees(phrase: string, ahead = 0): boolean {
    const at = this.position + ahead;
    const first = this.words[at];
    if (first === undefined || !phrase.startsWith(first)) return false;
    return phrase.split(' ').every((word, index) => this.words[at + index] === word);
  }

  /** Moves past the first of the phrases that comes next. */
  take<const Phrase extends string>(...phrases: Phrase[]): Phrase | undefined {
    const found = phrases.find((phrase) => this.sees(phrase));
    if (found) this.position += found.split(' ').length;
    return found;
  }

  expect<const Phrase extends string>(...phrases: Phrase[]): Phrase {
    return this.take(...phrases) ?? this.expected(phrases.map((phrase) => `"${phrase.toUpperCase()}"`).join(' or '));
  }

  expected(wanted: string): never {
    const { kind, text, at } = this.peek();
    return refuse(`Expected ${wanted}, found ${kind === 'end' ? 'the end' : JSON.stringify(text.slice(0, 40))}.`, at);
  }

  seesName(ahead = 0): boolean {
    const { kind, text } = this.peek(ahead);
    return kind === 'quoted' || (kind === 'word' && !RESERVED.has(text.toLowerCase()));
  }

  name(): string {
    return this.seesName() ? this.next().text : this.expected('a name');
  }

  list<T>(item: () => T): T[] {
    const items = [item()];
    while (this.take(',')) items.push(item());
    return items;
  }

  inParentheses<T>(inner: () => T): T {
    this.expect('(');
    const result = inner();
    this.expect(')');
    return result;
  }

  /** A list, perhaps empty, and the symbol that closes it. */
  listUntil<T>(close: string, item: () => T): T[] {
    const items = this.sees(close) ? [] : this.list(item);
    this.expect(close);
    return items;
  }
}
