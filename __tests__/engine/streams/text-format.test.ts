import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { readRecords } from '../../../engine/streams/file-records';
import { formatOf } from '../../../engine/streams/text-format';
import { readFormat } from '../../../ingest/formats/head';
import { tempFolder } from '../../support/files';
import { declare, validate } from './support';

const COLUMNS = { name: 'string', qty: 'int' };

async function recordsIn(content, read = {}) {
  const records = [];
  for await (const some of readRecords(join(tempFolder({ input: content }), 'input'), declare(COLUMNS, { read })))
    records.push(...some.map(({ data }) => data));
  return records;
}

const fileFormatOf = (content, read = {}) => readFormat(Buffer.from(content), Buffer.byteLength(content), read).format;

test.each([
  '[name],[qty]\nAnn,1',
  '{name};{qty}\r\nAnn;1',
  '<NAME>,<QTY>\nAnn,1',
  '<NAME>\t<QTY>\nAnn\t1',
  '<name>|qty|html\nAnn|1|<b>x</b>',
  '[Confidential]\n\nname,qty\nAnn,1',
  '<Confidential>\n\nname,qty\nAnn,1',
  '<5 kg,name,qty\n<br/>,Ann,1',
  '[name],[qty],[more]\nAnn,1,"{""a"":1}"',
])('%j is CSV, as a record and as a file', async (text) => {
  for (const records of [[text], await recordsIn(text)])
    expect(await validate(COLUMNS, records)).toMatchObject({ landed: [{ name: 'Ann', qty: 1 }], reasons: [] });
  expect(fileFormatOf(text)).toBe('delimited');
});

test.each([
  '[',
  '[]',
  '[x]',
  '{x}',
  '[1,2]\n[3,4]',
  '[null,{"a":1}]',
  '{a:1}\n{a:2}',
  '[INFO] {"a":1}',
  '[INFO] one\n[INFO] two\n{"a":1}',
])('%j is JSON', (text) => expect(formatOf(text)).toBe('json'));

test.each([
  '<?xml version="1.0"?>\n<r>\n</r>',
  ' <!-- a, b -->\n<r>',
  '<r>\t<o>\t<name>A,B</name></o></r>',
  '<r>\r\n  <o>',
  '<r><name>cut',
  '<o\n name="A">',
  '<o name="A"/>,<o name="B"/>',
  '<name>\nAnn\n</name>',
  '<größe/>',
])('%j is XML, which only a stream reads', (text) => {
  expect(formatOf(text)).toBe('xml');
  for (const content of [text, gzipSync(text), Buffer.from(`\ufeff${text}`, 'utf16le')])
    expect(() => fileFormatOf(content, { delimiter: ';' })).toThrow(/is XML/);
});

test('a file without a header may start with markup', () => {
  expect(fileFormatOf('<b>Ann</b>,1\n', { header: false })).toBe('delimited');
});

test.each([
  ['a workbook', 'PK\x03\x04'],
  ['an .xls workbook', '\xd0\xcf\x11\xe0'],
  ['Parquet', 'PAR1\x15'],
  ['compressed with zstd', '\x28\xb5\x2f\xfd'],
])('a stream says that its input is %s', async (name, start) => {
  const bytes = Buffer.from(`${start}\x14\0\xff`, 'latin1');
  await expect(recordsIn(bytes)).rejects.toThrow(`is refused: it is ${name}`);
  await expect(recordsIn(gzipSync(bytes), { encoding: 'windows-1252' })).rejects.toThrow(`it is ${name}`);
  expect((await validate(COLUMNS, [bytes])).reasons).toEqual([expect.stringContaining(`it is ${name}`)]);
});

test('a header that starts like the mark of another format is read', async () => {
  for (const first of ['PAR1', 'PK', 'ORCID', 'ORCÉ'])
    expect(await recordsIn(`${first},name\nx,Ann\n`)).toHaveLength(1);
});
