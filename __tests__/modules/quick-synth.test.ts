import { App, DefaultTokenResolver, Fn, Lazy, StringConcat, TerraformStack, Token, Tokenization } from 'cdktf';
import fc from 'fast-check';
import { tmpdir } from 'node:os';
import { resolveSparingly, withQuickSynth } from '../../modules/core/quick-synth';

const scope = new TerraformStack(new App({ outdir: tmpdir() }), 'stack');
const options = { scope, resolver: new DefaultTokenResolver(new StringConcat()) };

const text = Lazy.stringValue({ produce: () => 'late' });
const number = Lazy.numberValue({ produce: () => 7 });
const list = Lazy.listValue({ produce: () => ['a', text] });
const leaves = [
  ...[undefined, null, true, 0, -1, 1.5, '', 'plain', '1e5', '-2.5e+3', '${var.x}', '$${x}', new Date(0)],
  ...[text, `a ${text} b`, `\${upper(${text})}`, number, `n${number}`, list, Fn.upper(text)],
  Lazy.anyValue({ produce: () => undefined }),
  Lazy.anyValue({ produce: () => ({ inner: [text, undefined] }) }),
  Token.asNumberList(Lazy.anyValue({ produce: () => [1, 2] })),
  Token.asStringMap(Lazy.anyValue({ produce: () => ({ key: text }) })),
  { resolve: () => 'by hand', creationStack: [] },
  // cdktf refuses each of these.
  ...[list[0], Token.STRING_MAP_TOKEN_VALUE, Token.NUMBER_MAP_TOKEN_VALUE, () => 1],
];

const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(...leaves),
    fc.array(tie('value'), { maxLength: 3 }),
    fc.dictionary(fc.constantFrom('a', 'b', 'resolve', text), tie('value'), { maxKeys: 3 }),
  ),
}));

function outcome(resolve, input) {
  try {
    return { resolved: resolve(input, options) };
  } catch (error) {
    return { message: error.message };
  }
}

test('resolving sparingly gives the value or the message that cdktf gives', () => {
  fc.assert(
    fc.property(value, (input) => {
      expect(outcome(resolveSparingly, input)).toEqual(outcome(Tokenization.resolve, input));
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test('cdktf and stack traces are as they were afterwards, also after a failure', () => {
  const before = [Tokenization.resolve, Error.captureStackTrace];
  expect(() => withQuickSynth(() => JSON.parse('{'))).toThrow(SyntaxError);
  expect([Tokenization.resolve, Error.captureStackTrace]).toEqual(before);
});
