import { cause } from '../../model/files/read-causes';
import { HEAD_BYTES, LARGEST_FILE_BYTES } from '../../model/files/read-limits';
import type { ReadOptions } from '../../model/files/read-options';
import { inflateHead, isGzip } from './bytes';
import { FileFault } from '../values/refusal';
import { assertWithin, isWithin } from '../workbook/limits';
import { withLineEnd } from './rows';
import { isWrapped, JsonUnwrapper } from './json-unwrapper';

export type FormatName = 'delimited' | 'json' | 'parquet';

export interface Head {
  readonly format: FormatName;
  /** JSON that is not one object on each line. */
  readonly isArray?: boolean;
  readonly gzip: boolean;
  /** Its whole lines. Bytes that are not valid are left for the full read to refuse, which knows their line. */
  readonly text: string;
  readonly encoding: string;
}

const BYTE_ORDER_MARKS: Readonly<Record<string, string>> = { fffe: 'utf-16le', feff: 'utf-16be', efbb: 'utf-8' };

/** As in the Encoding Standard, a byte order mark comes before what is declared. Nothing is guessed. */
export const encodingOf = (bytes: Buffer, declared: string = 'utf-8'): string =>
  BYTE_ORDER_MARKS[bytes.toString('hex', 0, 2)] ?? declared;

const OTHER_FORMATS: readonly (readonly [start: RegExp, name: string, advice?: string])[] = [
  [/^504b0304/, 'a workbook or a zip archive', 'It is inside gzip, so unpack it.'],
  [/^504b0506/, 'an empty zip archive'],
  [/^d0cf11e0/, 'an .xls workbook, or one with a password', 'Save it as .xlsx without a password, or as CSV.'],
  [/^28b52ffd|^425a683.3141|^fd377a58/, 'compressed with zstd, bzip2 or xz', 'Use gzip, or no compression.'],
  [/^4f5243(?!09|0d|0a[2-7]|[c-e].[89ab])[0189a-f]/, 'ORC', 'Save it as Parquet, CSV or JSON.'],
  [/^4f626a01/, 'Avro', 'Save it as Parquet, CSV or JSON.'],
  [/^1f8b/, 'compressed twice'],
];

function otherFormatOf(bytes: Buffer): (typeof OTHER_FORMATS)[number] | undefined {
  const hex = bytes.toString('hex', 0, 6);
  return OTHER_FORMATS.find(([start]) => start.test(hex));
}

const isParquet = (bytes: Buffer): boolean => /^PAR1[^\w ,;|\t\r\n]/.test(bytes.toString('latin1', 0, 5));

/** Names the format of content that is not text, once any gzip is expanded. */
export const binaryFormatOf = (bytes: Buffer): string | undefined =>
  isParquet(bytes) ? 'Parquet' : otherFormatOf(bytes)?.[1];

/** A name in angle brackets before a delimiter is a field, as in `<DATE>,<OPEN>`. */
const STARTS_WITH_TAG = /^\s*<(?![^<>=]*>[,;|])[?!/:_\p{L}]/u;
/** A declaration, a comment, an element's end, an attribute of the first tag, or two tags with nothing between them. */
const MARKUP = /<[?!/]|\/>|^[^>]*=|>(?:[\r\n]\s*)?</;

/** A header or a title may start with `<` too, so XML must show more of its syntax. */
export const isXml = (text: string): boolean => STARTS_WITH_TAG.test(text) && MARKUP.test(text);

const isZip = (head: Uint8Array): boolean => Buffer.from(head.subarray(0, 4)).toString('hex') === '504b0304';

/**
 * Whether a file is to be opened as a workbook, whole: its list of parts stands at its end, so it has no head to plan
 * by and cannot be cut. `readFormat` refuses one that is too large for that.
 */
export const isWorkbook = (head: Uint8Array, size: number): boolean => isZip(head) && isWithin('stored', size);

/** A stray first line, such as a comment, does not make JSON delimited text. */
const belowStrayLine = (text: string): string => text.slice(0, 10_000).replace(/^\s*(?:(?:#|\/\/|```).*\s+)?/, '');

const startsWithObjects = (text: string): boolean => /^\{\s*["}]/.test(belowStrayLine(text));

/** Indented objects that follow one another are cut as an array's are. */
const startsAsArray = (text: string): boolean =>
  /^(?:\[\s*(?:[{["\n]|-?[\d.]+,|\]\s*$)|\{\r?\n\s*")/.test(belowStrayLine(text));

/** Tells a file's format from its first bytes, whatever its name says. */
export function readFormat(
  stored: Uint8Array,
  size: number,
  { encoding: declared, delimiter, header, rowsAt, allowEmpty }: ReadOptions = {},
): Head {
  if (size > LARGEST_FILE_BYTES) throw new FileFault({ cause: cause('largeFile') });
  if (isZip(stored)) {
    assertWithin('stored', size);
    throw new FileFault({ cause: 'The file is a workbook or a zip archive, which cannot be read in parts.' });
  }
  const gzip = isGzip(stored);
  const bytes = gzip ? inflateHead(stored) : Buffer.from(stored.buffer, stored.byteOffset, stored.length);
  if (isParquet(bytes)) return { format: 'parquet', gzip, text: '', encoding: 'utf-8' };
  const [, other, advice = ''] = otherFormatOf(bytes) ?? [];
  if (other) throw new FileFault({ cause: `The file is ${other}. ${advice}`.trim() });

  const encoding = encodingOf(bytes, declared);
  const decoded = new TextDecoder(encoding).decode(bytes, { stream: true });
  const firstLine = /^[^\r\n]{0,1000}/.exec(decoded)?.[0] ?? '';
  if (firstLine.includes('\0')) throw new FileFault({ line: 1, cause: cause('nul') });
  if (firstLine.includes('\ufffd') && !bytes.includes('\ufffd')) {
    throw new FileFault({ line: 1, cause: cause('encoding', encoding) });
  }
  const isWhole = size <= stored.length && (!gzip || bytes.length < HEAD_BYTES);
  if (!/\S/.test(decoded)) {
    if (!isWhole) throw new FileFault({ cause: 'The first MiB of the file is blank.' });
    // As JSON it needs no header. Reading it shows whether its gzip is whole.
    if (allowEmpty) return { format: 'json', gzip, text: '', encoding };
    throw new FileFault({ cause: cause('empty') });
  }
  // Without a header, the first line is data, which may well be markup.
  if (header !== false && isXml(decoded))
    throw new FileFault({
      cause: 'The file is XML or HTML. Only a stream reads XML. Save it as CSV, JSON or Parquet.',
    });
  if (isWrapped(rowsAt)) {
    const text = new JsonUnwrapper(rowsAt).push(Buffer.from(decoded)).toString();
    return { format: 'json', isArray: true, gzip, text, encoding };
  }
  if (!delimiter && startsAsArray(decoded)) return { format: 'json', isArray: true, gzip, text: decoded, encoding };
  const lines = isWhole
    ? decoded
    : decoded.slice(0, Math.max(decoded.lastIndexOf('\n'), decoded.lastIndexOf('\r', decoded.length - 2)) + 1);
  const format = !delimiter && startsWithObjects(decoded) ? 'json' : 'delimited';
  if (format === 'delimited' && lines === '')
    throw new FileFault({ line: 1, cause: 'The first line is longer than 1 MiB.' });
  return { format, gzip, text: format === 'json' ? decoded : withLineEnd(lines), encoding };
}
