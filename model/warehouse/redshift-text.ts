/** Redshift, unlike standard SQL, reads a backslash in a literal as an escape. */
export function redshiftText(text: string): string {
  return `'${text.replace(/['\\]/g, '$&$&')}'`;
}

export interface Token {
  readonly kind: 'text' | 'quoted' | 'comment' | 'word' | 'unclosed' | 'other';
  readonly source: string;
}

export const REDSHIFT_STRING = String.raw`'(?:[^'\\]|\\[^]|'')*'`;

const TOKEN = new RegExp(
  [
    `(?<text>${REDSHIFT_STRING})`,
    String.raw`(?<quoted>"(?:[^"]|"")*"|(?<tag>\$(?:[A-Za-z_]\w*)?\$)[^]*?\k<tag>)`,
    String.raw`(?<comment>--[^\n]*|/\*[^]*?\*/)`,
    String.raw`(?<unclosed>['"]|/\*|\$(?:[A-Za-z_]\w*)?\$)`,
    String.raw`(?<word>\w[\w$]*)`,
    String.raw`\s+|[^]`,
  ].join('|'),
  'g',
);
const KINDS = ['text', 'quoted', 'comment', 'unclosed', 'word'] as const;

/** Tells code from literals and comments. The tokens join back into the same text. */
export function tokenize(sql: string): Token[] {
  return [...sql.matchAll(TOKEN)].map(({ 0: source, groups }) => ({
    kind: KINDS.find((kind) => groups?.[kind] !== undefined) ?? 'other',
    source,
  }));
}

export function hasKeyword(sql: string, keyword: string): boolean {
  return tokenize(sql).some(({ kind, source }) => kind === 'word' && source.toUpperCase() === keyword);
}

/** The Data API takes one statement at a time. */
export function splitStatements(sql: string): string[] {
  const statements: Token[][] = [[]];
  for (const token of tokenize(sql)) {
    if (token.source === ';') statements.push([]);
    else statements.at(-1)?.push(token);
  }
  return statements
    .filter((tokens) => tokens.some(({ kind, source }) => kind !== 'comment' && source.trim() !== ''))
    .map((tokens) => tokens.map(({ source }) => source).join(''))
    .map((statement) => statement.trim());
}

/** Why text cannot be one expression or condition, if it cannot. */
export function expressionFault(sql: string): string | undefined {
  let depth = 0;
  for (const { kind, source } of tokenize(sql)) {
    if (kind === 'unclosed') return unclosedFault(source);
    if (source === ';') return 'has a semicolon. Write one expression.';
    if (source === '(') depth++;
    if (source === ')' && --depth < 0) break;
  }
  return depth === 0 ? undefined : 'has unbalanced parentheses.';
}

export function unclosedFault(mark: string): string {
  const hint = mark === "'" ? " Redshift reads \\' as a quote inside the text: write a backslash as \\\\." : '';
  return `never closes a ${mark}.${hint}`;
}

const CONTROLS: Readonly<Record<string, string>> = { b: '\b', f: '\f', n: '\n', r: '\r', t: '\t' };

/** The value that Redshift gives a literal. */
export function valueOfText(literal: string): string {
  return literal
    .slice(1, -1)
    .replace(/''|\\([0-7]{1,3})|\\([^])/g, (_match, octal?: string, escaped?: string) =>
      octal ? String.fromCharCode(parseInt(octal, 8)) : escaped ? (CONTROLS[escaped] ?? escaped) : "'",
    );
}
