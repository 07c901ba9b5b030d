import { COMMENT, QUOTED } from './sql-text';

/** What stands within one pair of brackets. */
interface Level {
  clause?: 'with' | 'with recursive' | 'from' | 'other';
  /** Whether the next name is a table's or, in a WITH clause, a query's. */
  expectsName: boolean;
  /** The queries that WITH has named so far. */
  readonly queries: string[];
  /** The query whose body comes next. Unless it is recursive, its name still means a table there. */
  defining?: string;
}

const NAME = /^["\w]/;
const unquoted = (token: string): string => token.replace(/^"|"$/g, '').replaceAll('""', '"');

/** Follows the clauses of a query just far enough to tell where a table's name stands. */
class Scan {
  readonly tables: string[][] = [];
  private readonly levels: Level[] = [{ expectsName: false, queries: [] }];

  constructor(private readonly tokens: readonly string[]) {
    for (let at = 0; at < tokens.length; at++) if (tokens[at - 1] !== '.' || !NAME.test(tokens[at]!)) this.read(at);
  }

  private get level(): Level {
    return this.levels.at(-1) as Level;
  }

  private enter(clause: Level['clause'], expectsName: boolean): void {
    Object.assign(this.level, { clause, expectsName });
  }

  private read(at: number): void {
    const { level, tokens } = this;
    const { clause, expectsName } = level;
    level.expectsName = false;
    switch (tokens[at]) {
      case '(':
      case '[':
        return void this.levels.push({ clause: expectsName ? clause : undefined, expectsName, queries: [] });
      case ')':
      case ']':
        return this.close(tokens[at + 1]);
      case ',':
        return this.enter(clause, clause !== undefined && clause !== 'other');
      case 'with':
        return expectsName || !clause ? this.enter('with', true) : undefined;
      case 'recursive':
        return clause === 'with' ? this.enter('with recursive', true) : undefined;
      case 'from':
        // It is also a word of EXTRACT and TRIM, which have no SELECT, and of IS DISTINCT FROM.
        return clause && tokens[at - 1] !== 'distinct' ? this.enter('from', true) : undefined;
      case 'join':
      case 'table':
        return this.enter('from', true);
      case 'select':
      case 'values':
      case 'group':
      case 'order':
        return this.enter('other', false);
    }
    if (expectsName && NAME.test(tokens[at]!)) this.name(at);
    else if (tokens[at] === 'window' && tokens[at + 2] === 'as') this.enter('other', false);
  }

  private close(next?: string): void {
    if (this.levels.length > 1) this.levels.pop();
    const { level } = this;
    // A list of columns comes before AS.
    if (level.defining === undefined || next === 'as') return;
    level.queries.push(level.defining);
    level.defining = undefined;
  }

  private name(start: number): void {
    const { level, tokens } = this;
    const path = [unquoted(tokens[start]!)];
    if (level.clause === 'with') return void (level.defining = path[0]);
    if (level.clause === 'with recursive') return void level.queries.push(...path);
    let at = start;
    for (; tokens[at + 1] === '.'; at += 2) path.push(unquoted(tokens[at + 2] ?? ''));
    const isQuery = path.length === 1 && this.levels.some(({ queries }) => queries.includes(path[0]!));
    if (!isQuery && tokens[at + 1] !== '(') this.tables.push(path);
  }
}

/**
 * The name of each table that some SQL reads, in lower case and split at its dots. It needs no parser, so it also
 * reads SQL that only Athena or Redshift understands.
 * @param literal the pattern of a text in that dialect.
 */
export function namedTables(sql: string, literal: string): string[][] {
  const token = new RegExp(`(${COMMENT})|${literal}|${QUOTED}|\\w[\\w$]*|\\S`, 'g');
  const tokens = [...sql.toLowerCase().matchAll(token)].flatMap(([text, comment]) => (comment ? [] : text));
  return new Scan(tokens).tables;
}
