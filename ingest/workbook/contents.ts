import { posix } from 'node:path';
import { show } from '../../model/core/text';
import { FileFault } from '../values/refusal';
import type { Archive } from './archive';
import { damaged, notWorkbook } from './faults';

export interface Sheet {
  readonly name: string;
  readonly part: string;
  readonly isHidden: boolean;
}

/** What a workbook says of itself, and where its parts are. */
export interface Contents {
  /** Those with cells, so not the ones that hold only a chart. */
  readonly sheets: readonly Sheet[];
  readonly sharedStrings?: string;
  readonly styles?: string;
  /** Its days count from 1904, not from 1900. */
  readonly isFrom1904: boolean;
  /** The program that wrote it asks Excel to calculate every formula on opening. */
  readonly needsCalculation: boolean;
}

interface Relationship {
  /** The last word of its type, which is the same in the strict and the transitional standard. */
  readonly kind: string;
  readonly part: string;
}

const MOST_LISTED_SHEETS = 50;

const isTrue = (value?: string): boolean => value === '1' || value === 'true';

/** The parts that a part refers to, by their ids. The archive itself is the part with no name. */
async function relationshipsOf(archive: Archive, source: string): Promise<Map<string, Relationship>> {
  const folder = posix.dirname(source);
  const list = posix.join(folder, '_rels', `${posix.basename(source)}.rels`);
  const found = new Map<string, Relationship>();
  if (!archive.has(list)) return found;
  await archive.read(list, {
    open(name, { Id = '', Type = '', Target = '' }) {
      if (name === 'Relationship')
        found.set(Id, { kind: posix.basename(Type), part: posix.resolve('/', folder, Target).slice(1) });
    },
  });
  return found;
}

const partOf = (relationships: ReadonlyMap<string, Relationship>, wanted: string): string | undefined =>
  [...relationships.values()].find(({ kind }) => kind === wanted)?.part;

export async function readContents(archive: Archive): Promise<Contents> {
  const main = partOf(await relationshipsOf(archive, ''), 'officeDocument');
  if (!main) throw notWorkbook();
  if (main.endsWith('.bin'))
    throw new FileFault({ cause: 'The file is a binary workbook (.xlsb). Save it as .xlsx or CSV.' });
  const relationships = await relationshipsOf(archive, main);
  const sheets: Sheet[] = [];
  let [isWorkbook, isFrom1904, needsCalculation] = [false, false, false];
  await archive.read(main, {
    open(element, attributes) {
      isWorkbook ||= element === 'workbook';
      if (!isWorkbook) throw notWorkbook();
      if (element === 'workbookPr') isFrom1904 ||= isTrue(attributes.date1904);
      if (element === 'calcPr') needsCalculation = isTrue(attributes.fullCalcOnLoad);
      if (element !== 'sheet') return;
      const { name = '', state = 'visible' } = attributes;
      const [, id = ''] = Object.entries(attributes).find(([key]) => key.endsWith(':id')) ?? [];
      const target = relationships.get(id);
      if (target?.kind === 'worksheet') sheets.push({ name, part: target.part, isHidden: state !== 'visible' });
      else if (id && !target) throw damaged();
    },
  });
  const [sharedStrings, styles] = [partOf(relationships, 'sharedStrings'), partOf(relationships, 'styles')];
  return { sheets, sharedStrings, styles, isFrom1904, needsCalculation };
}

/** The kinds of parts that say how cells look, or what they hold, and that have no data of their own. */
const PLAIN_PARTS = ['styles', 'theme', 'sharedStrings', 'calcChain', 'printerSettings', 'table'];

/** Whether the cells of one sheet are all that a workbook holds, with no comment, link, picture or pivot table. */
export async function isOneSheetOfCells(archive: Archive): Promise<boolean> {
  const main = partOf(await relationshipsOf(archive, ''), 'officeDocument') as string;
  const partsOf = async (source: string): Promise<Relationship[]> =>
    [...(await relationshipsOf(archive, source)).values()].filter(({ kind }) => !PLAIN_PARTS.includes(kind));
  const [sheet, ...others] = await partsOf(main);
  return sheet !== undefined && others.length === 0 && (await partsOf(sheet.part)).length === 0;
}

/** The sheet of that name, in any letter case as in Excel. Without a name, the only sheet. */
export function chooseSheet(sheets: readonly Sheet[], wanted?: string): Sheet {
  if (sheets.length === 0) throw new FileFault({ cause: 'The workbook has no sheet of cells.' });
  const [chosen, another] = sheets.filter(({ name }) => !wanted || name.toLowerCase() === wanted.toLowerCase());
  if (chosen && !another) return chosen;
  const names = sheets
    .slice(0, MOST_LISTED_SHEETS)
    .map(({ name, isHidden }) => show(name) + (isHidden ? ' (hidden)' : ''));
  const list = names.join(', ') + (sheets.length > names.length ? ' and more' : '');
  const fault = chosen ? `has ${sheets.length} sheets:` : `has no sheet ${show(wanted)}, only`;
  throw new FileFault({ cause: `The workbook ${fault} ${list}. Set read.sheet to the one to read.` });
}
