import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import ts from 'typescript';
import { execute } from '../support/cli';
import { projectRoot } from '../support/files';

const ENTRIES = {
  lakewright: 'index.ts',
  'lakewright/cdktf': 'stacks/index.ts',
  'lakewright/producer': 'producer/index.ts',
  'lakewright/testing': 'testing/index.ts',
};

/** What the examples take for granted. */
const GIVEN = `
import { IamRole } from '@cdktf/provider-aws/lib/iam-role';
import { TerraformOutput } from 'cdktf';
declare const queueArn: string, assumeRolePolicy: string;
const id = { type: 'bigint', required: true } as const;
const events = stream('events', { columns: { user_id: 'string', sent_at: 'timestamp' } });
const clicks = stream('clicks', { columns: { page: 'string' } });
const changes = stream('changes', { columns: { id, lsn: id, op: 'string' } });
const orders = stream('orders', { columns: { order_id: id, user_id: 'bigint', placed_at: 'timestamp' } });
const users = files('users', { columns: { id } });
const invoices = files('invoices', { columns: { number: 'string', total: 'decimal(12,2)' } });
const dailyUsers = derivedTable('daily_users', { columns: { day: 'date', users: 'bigint' }, sql: sql\`\` });
declare const config: import('lakewright').Platform;
declare const stack: import('cdktf').TerraformStack;
declare const lake: import('lakewright/testing').TestLake;
`;

const paths = Object.values(ENTRIES).map((path) => join(projectRoot, path));
const program = ts.createProgram(paths, { module: ts.ModuleKind.Node16, types: [] });
const checker = program.getTypeChecker();
const exported = Object.keys(ENTRIES).flatMap((entry, index) =>
  checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(paths[index]))).map((symbol) => ({
    entry,
    symbol: symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol,
  })),
);
const examplesOf = (symbol) =>
  symbol.getJsDocTags().flatMap(({ name, text }) => (name === 'example' ? ts.displayPartsToString(text) : []));

const functions = exported.map(({ symbol }) => symbol).filter(({ flags }) => flags & ts.SymbolFlags.Function);
const isOurs = (node) => !node.getSourceFile().fileName.includes('node_modules');
const hasComment = (symbol) => symbol.getDocumentationComment(checker).length > 0;

/** Whether the product makes values of this type, such as a dataset or a construct. They are passed on, not filled in. */
const isMade = (type) => ['faults', 'node', 'names', 'kind'].some((name) => type.getProperty(name));

/** The properties of every object that a public function, constructor or declaration's method takes, at any depth. */
function publicOptions() {
  const [seen, options] = [new Set(), new Set<ts.PropertySignature>()];
  function visit(node) {
    // Conditional types only check what is written.
    if (seen.has(node) || !isOurs(node) || ts.isFunctionLike(node) || ts.isConditionalTypeNode(node)) return;
    seen.add(node);
    if (ts.isPropertySignature(node)) {
      if (!node.questionToken && isMade(checker.getTypeAtLocation(node))) return;
      // What is written inline is described by the option that holds it.
      const isInline = ts.findAncestor(node.parent, (each) => ts.isPropertySignature(each) || ts.isParameter(each));
      if (ts.isInterfaceDeclaration(node.parent) || (node.questionToken && !isInline)) options.add(node);
    }
    if (ts.isTypeReferenceNode(node) || ts.isExpressionWithTypeArguments(node)) {
      const named = checker.getSymbolAtLocation(node.typeName ?? node.expression);
      const symbol = named.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(named) : named;
      if (!isMade(checker.getDeclaredTypeOfSymbol(symbol))) symbol.declarations?.forEach(visit);
    }
    ts.forEachChild(node, visit);
  }
  for (const { symbol } of exported) {
    const members = [...(symbol.members?.values() ?? [])].flatMap(({ declarations }) => declarations);
    const callables = [...symbol.declarations, ...members].filter(
      (each) => ts.isFunctionLike(each) && !ts.isMethodDeclaration(each),
    );
    for (const { type } of callables.flatMap(({ parameters }) => parameters)) if (type) visit(type);
  }
  return [...options];
}

test('each public function and option has a doc comment, and each optional one gives its default', () => {
  const isDocumented = (node) =>
    node.questionToken
      ? ts.getJSDocTags(node).some(({ tagName }) => tagName.text === 'default')
      : ts.getJSDocCommentsAndTags(node).length > 0;
  // A property that can have no value only keeps two forms of an option apart.
  const options = publicOptions().filter(({ type }) => !['never', 'undefined'].includes(type.getText()));
  const placeOf = (node) => `${relative(projectRoot, node.getSourceFile().fileName)}: ${node.name.getText()}`;
  expect(options.length).toBeGreaterThan(200);
  expect(options.filter((node) => !isDocumented(node)).map(placeOf)).toEqual([]);
  expect(functions.filter((symbol) => !hasComment(symbol)).map(({ name }) => name)).toEqual([]);
});

test('each public function has an example', () => {
  expect(functions.length).toBeGreaterThan(15);
  expect(functions.filter((symbol) => examplesOf(symbol).length === 0).map(({ name }) => name)).toEqual([]);
});

test('every example in a doc comment compiles', async () => {
  const imports = exported
    .filter(({ symbol }) => symbol.flags & ts.SymbolFlags.Value)
    .map(({ entry, symbol }) => `import { ${symbol.name} } from '${entry}';`);
  const examples = exported
    .flatMap(({ symbol }) => [symbol, ...(symbol.members?.values() ?? [])].flatMap(examplesOf))
    // Each stands in a function of its own, where nothing can be exported.
    .map((example) => `void (async () => {\n${example.replace(/^export (default )?/gm, '')}\n});`);
  const folder = join(projectRoot, '.cache/comment-examples');
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'examples.ts'), [...imports, GIVEN, ...examples].join('\n'));
  const compilerOptions = { noUnusedLocals: false, types: ['node', 'jest'] };
  writeFileSync(
    join(folder, 'tsconfig.json'),
    JSON.stringify({ extends: '../../tsconfig.json', compilerOptions, include: ['*.ts'] }),
  );
  expect(await execute('npx', ['tsc', '-p', folder])).toMatchObject({ stdout: '', status: 0 });
});
