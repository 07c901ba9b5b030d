import fc from 'fast-check';
import { PackedRecord } from '../../../engine/streams/kept';
import { parseTogether } from '../../../engine/streams/parse-together';
import { Validator } from '../../../engine/streams/validator';
import { ARRIVAL, declare } from './support';

function packed(texts: string[]) {
  const bytes = Buffer.from(texts.map((text) => `${text}\n`).join(''));
  let next = 0;
  return texts.map((text, index) => {
    const [start, end] = [next, next + Buffer.byteLength(text)];
    next = end + 1;
    return new PackedRecord(`r${index}`, ARRIVAL, bytes, start, end);
  });
}

test('records of one object each are parsed together', () => {
  const objects = Array.from({ length: 45 }, (_, n) => ({ n }));
  expect(parseTogether(packed(objects.map((object) => JSON.stringify(object))))).toEqual(objects);
});

test.each([
  ['two halves of an object, beside two objects', ['{"a":[{}', '{}]}', '{},0,{}']],
  ['two halves, beside two lines', ['{"a":[{}', '{}]}', '{}\n{}']],
  ['a text that goes on in the next record', ['{"a":"', '{"}', '{},0,{}']],
  ['an array', ['{}', '[{}]']],
  ['a record that ends the list', ['{}]', '{}']],
])('%s are left to be read alone', (_name, texts) => {
  expect(parseTogether(packed(texts)).filter(Boolean)).toEqual([]);
});

test('a record has the same verdict beside any others as by itself', async () => {
  const record = fc.oneof(
    { weight: 8, arbitrary: fc.constantFrom('{"n":1}', '{"n":1234567890123456789}', '{"t":1.10}', '{"n":"x"} ', '{}') },
    fc.constantFrom('{"t":"é"}', '{"n":1}\n{"n":2}', '{"n":[', '{}]}', '{"n":1}{"n":2}', '{"t":"', 'n\n3', ''),
    fc.constant('{"messageType":"DATA_MESSAGE","logEvents":[{"message":"{\\"n\\":4}"}]}'),
  );
  const validator = new Validator(declare({ n: 'bigint', t: 'string' }));
  for (const texts of fc.sample(fc.array(record, { minLength: 1, maxLength: 6 }), { seed: 1, numRuns: 300 })) {
    const records = packed(texts);
    const alone = records.map(({ id, arrivedAt, data }) => ({ id, arrivedAt, data }));
    expect(await validator.validate(records, ARRIVAL)).toEqual(await validator.validate(alone, ARRIVAL));
  }
});
