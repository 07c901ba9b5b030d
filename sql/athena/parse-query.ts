import { notLocal, refuse } from './errors';
import { INFORMATION_SCHEMA, isInformationSchema } from './information-schema';
import { ExpressionParser } from './parse-expression';
import type { Alias, Body, Expression, Grouping, Join, Query, Relation, SelectItem, Window } from './syntax';
import { Cursor } from './tokens';

export interface Statement {
  readonly query: Query;
  /** The last part of each name that it selects from, in lower case, or `information_schema`. Some may be WITH queries. */
  readonly tables: ReadonlySet<string>;
}

/** Reads one SELECT in Athena's grammar, which is stricter than DuckDB's. */
export function parseStatement(source: string): Statement {
  const cursor = new Cursor(source);
  const parser = new QueryParser(cursor);
  const query = parser.query();
  if (cursor.take(';') && cursor.peek().kind !== 'end') refuse('Run one statement at a time.', cursor.peek().at);
  if (cursor.peek().kind !== 'end') cursor.expected('the end of the query');
  return { query, tables: parser.tables };
}

/** Not reserved, so they could be taken for an alias. */
const CLAUSES = ['limit', 'offset', 'fetch', 'window', 'tablesample', 'match_recognize'];

class QueryParser {
  readonly tables = new Set<string>();
  private readonly expressions: ExpressionParser;

  constructor(private readonly cursor: Cursor) {
    this.expressions = new ExpressionParser(cursor, this.query);
  }

  readonly query = (): Query => {
    const { cursor } = this;
    const opening = cursor.take('with recursive', 'with');
    const named = (): Query['with'][number] => {
      const alias = this.aliasWithColumns();
      cursor.expect('as');
      return { alias, query: cursor.inParentheses(this.query) };
    };
    return {
      with: opening ? cursor.list(named) : [],
      recursive: opening === 'with recursive',
      body: this.combined(['union', 'except'], () => this.combined(['intersect'], () => this.body())),
      order: this.expressions.order(),
      ...this.rowLimits(),
    };
  };

  private rowLimits(): Pick<Query, 'offset' | 'limit'> {
    const { cursor } = this;
    const amount = (): string => (/^\d+$/.test(cursor.peek().text) ? cursor.next().text : cursor.expected('a count'));
    const offset = cursor.take('offset') && amount();
    if (offset) cursor.take('rows', 'row');
    if (cursor.take('limit')) return { offset, limit: cursor.take('all') ? undefined : amount() };
    if (!cursor.take('fetch first', 'fetch next')) return { offset };
    const limit = cursor.peek().kind === 'number' ? amount() : '1';
    cursor.expect('rows', 'row');
    if (cursor.sees('with ties')) notLocal('WITH TIES', cursor.peek().at);
    cursor.expect('only');
    return { offset, limit };
  }

  private combined(operators: readonly string[], operand: () => Body): Body {
    let left = operand();
    for (;;) {
      const { at } = this.cursor.peek();
      const operator = this.cursor.take(...operators);
      if (!operator) return left;
      const all = this.cursor.take('all', 'distinct') === 'all' ? ' ALL' : '';
      left = { kind: 'set', at, operator: operator.toUpperCase() + all, left, right: operand() };
    }
  }

  private body(): Body {
    const { cursor } = this;
    const { expression } = this.expressions;
    const { at } = cursor.peek();
    if (cursor.sees('(')) return { kind: 'nested', at, query: cursor.inParentheses(this.query) };
    if (cursor.take('values')) return { kind: 'values', at, rows: cursor.list(expression) };
    if (cursor.sees('table') || cursor.sees('using external')) notLocal('this kind of query', at);
    cursor.expect('select');
    return {
      kind: 'select',
      at,
      distinct: cursor.take('distinct', 'all') === 'distinct',
      items: cursor.list(() => this.item()),
      itemsEnd: cursor.peek(-1).end,
      from: cursor.take('from') && this.from(),
      where: cursor.take('where') && expression(),
      groups: cursor.take('group by') ? this.groupings() : [],
      having: cursor.take('having') && expression(),
      windows: new Map(cursor.take('window') ? cursor.list(() => this.namedWindow()) : []),
    };
  }

  private seesAlias(): boolean {
    const { cursor } = this;
    return Boolean(cursor.take('as')) || (cursor.seesName() && !CLAUSES.some((word) => cursor.sees(word)));
  }

  private item(): SelectItem {
    const { cursor } = this;
    const { at } = cursor.peek();
    if (cursor.take('*')) return { kind: 'all', at };
    const expression = this.expressions.expression();
    if (cursor.take('. *')) return { kind: 'all', at, of: expression };
    return { kind: 'one', expression, alias: this.seesAlias() ? cursor.name() : undefined };
  }

  private groupings(): Grouping[] {
    const { cursor } = this;
    if (cursor.take('all', 'distinct') === 'distinct') notLocal('GROUP BY DISTINCT', cursor.peek(-1).at);
    return cursor.list(() => this.grouping());
  }

  private grouping(): Grouping {
    const { cursor } = this;
    const set = (): readonly Expression[] => {
      if (cursor.take('( )')) return [];
      const key = this.expressions.expression();
      return key.kind === 'call' && key.name === 'ROW' ? key.operands : [key];
    };
    const form = cursor.take('rollup', 'cube', 'grouping sets');
    return form ? { form, sets: cursor.inParentheses(() => cursor.list(set)) } : { form: 'plain', sets: [set()] };
  }

  private namedWindow(): [string, Window] {
    const name = this.cursor.name().toLowerCase();
    this.cursor.expect('as');
    return [name, this.expressions.window()];
  }

  private from(): Relation {
    return this.cursor
      .list(() => this.joined())
      .reduce((left, right) => ({ kind: 'join', at: right.at, side: 'cross', left, right }));
  }

  private joined(): Relation {
    const { cursor } = this;
    let left = this.aliased();
    for (;;) {
      const { at } = cursor.peek();
      const side: Join['side'] | undefined = cursor.sees('join')
        ? 'inner'
        : cursor.take('cross', 'inner', 'left', 'right', 'full');
      if (!side) return left;
      cursor.expect('join', 'outer join');
      const join = { kind: 'join', at, side, left, right: this.aliased() } as const;
      if (side === 'cross') left = join;
      else if (cursor.expect('on', 'using') === 'on') left = { ...join, on: this.expressions.expression() };
      else left = { ...join, using: this.names() };
    }
  }

  private names(): string[] {
    return this.cursor.inParentheses(() => this.cursor.list(() => this.cursor.name()));
  }

  private aliasWithColumns(): Alias {
    return { name: this.cursor.name(), columns: this.cursor.sees('(') ? this.names() : undefined };
  }

  private aliased(): Relation {
    const { cursor } = this;
    let relation = this.relation();
    if (this.seesAlias()) relation = { kind: 'aliased', at: relation.at, relation, alias: this.aliasWithColumns() };
    if (cursor.take('tablesample bernoulli', 'tablesample system'))
      relation = {
        kind: 'sampled',
        at: relation.at,
        relation,
        percent: cursor.inParentheses(this.expressions.expression),
      };
    const clause = cursor.take('match_recognize', 'for');
    return clause ? notLocal(clause.toUpperCase(), cursor.peek(-1).at) : relation;
  }

  private relation(): Relation {
    const { cursor, expressions } = this;
    const { at } = cursor.peek();
    if (cursor.take('unnest')) {
      const operands = cursor.inParentheses(() => cursor.list(expressions.expression));
      return { kind: 'unnest', at, operands, ordinality: Boolean(cursor.take('with ordinality')) };
    }
    const lateral = cursor.sees('lateral (') && Boolean(cursor.next());
    let depth = 0;
    while (cursor.sees('(', depth)) depth++;
    if (depth > 0) {
      if (!expressions.seesQuery(depth) || this.wrapsJoin()) return cursor.inParentheses(() => this.joined());
      return { kind: 'derived', at, lateral, query: cursor.inParentheses(this.query) };
    }
    const path = [cursor.name().toLowerCase()];
    while (cursor.take('.')) path.push(cursor.name().toLowerCase());
    if (cursor.sees('(')) refuse('Athena selects from tables, not from functions. To read a file, use --file.', at);
    this.tables.add(isInformationSchema(path) ? INFORMATION_SCHEMA : (path.at(-1) as string));
    return { kind: 'table', at, path };
  }

  /** Tells `((SELECT …) a JOIN b …)` from `((SELECT …) UNION …)` by what follows the inner parentheses. */
  private wrapsJoin(): boolean {
    const { cursor } = this;
    if (!cursor.sees('( (')) return false;
    let ahead = 2;
    for (let open = 1; open > 0 && cursor.peek(ahead).kind !== 'end'; ahead++) {
      open += Number(cursor.sees('(', ahead)) - Number(cursor.sees(')', ahead));
    }
    return ![')', 'union', 'intersect', 'except', 'order', ...CLAUSES].some((word) => cursor.sees(word, ahead));
  }
}
