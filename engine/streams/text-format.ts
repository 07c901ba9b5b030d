import { binaryFormatOf, isXml } from '../../ingest/formats/head';
import { tryParse } from '../../ingest/values/json';
import { LakewrightError } from '../../model/core/errors';

export type TextFormat = 'json' | 'xml' | 'csv';

const JSON_ON_SECOND_LINE = /^[^\n]*\n(?:\[\s*)?\{\s*"/;
/** Plain words in brackets or braces, with more text after them, as in `[name],[qty]`. */
const BRACKETED_WORDS = /^(?:\[[^[\]{}"\r\n]+\]|\{[^[\]{}":\r\n]+\})\s*\S/;
const LATER_OBJECT = /(?:^|[\]}]) *\[?\{\s*"/m;

/** The start of a header or a title, and not of JSON that is sound or has rows below its damage. */
const startsWithWords = (text: string): boolean =>
  BRACKETED_WORDS.test(text) && !LATER_OBJECT.test(text) && tryParse(text.split('\n', 1)[0] as string) === undefined;

/** By how the text starts, unless JSON follows a damaged first line. */
export function formatOf(whole: string): TextFormat {
  if (whole.startsWith('{"')) return 'json';
  if (isXml(whole)) return 'xml';
  const text = whole.trimStart();
  const startsAsJson = (text[0] === '{' || text[0] === '[') && !startsWithWords(text);
  return startsAsJson || JSON_ON_SECOND_LINE.test(whole) ? 'json' : 'csv';
}

/** Names a workbook, Parquet or the like, which would otherwise pass for text in a wrong encoding. */
export function assertText(bytes: Buffer): void {
  const format = binaryFormatOf(bytes);
  if (format) throw new LakewrightError(`it is ${format}. A stream reads only JSON, CSV and XML, plain or gzip.`);
}
