import type { InputRules } from '../../model/streams/validator-settings';
import { LateValues } from './xml-late-values';
import { xmlLayout, type XmlRules } from './xml-layout';
import { XmlRows, type XmlInput } from './xml-rows';
import { XmlSurvey } from './xml-survey';
import { XmlTree } from './xml-tree';
import { typeFinder } from './xml-values';

const NO_COLUMNS: XmlRules['columns'] = [];

export const xmlRules = ({ columns, read }: InputRules, isTransformed: boolean): XmlRules => ({
  columns: isTransformed ? NO_COLUMNS : columns,
  noteRows: read?.noteRows,
});

/** The inputs of a text that is at hand whole. It is parsed again only if it lacks an end tag. */
export function xmlInputs(text: string, rules: XmlRules): XmlInput[] {
  const first = new XmlTree().write(text).end();
  const tree = first.unended.size === 0 ? first : new XmlTree(first.unended).write(text).end();
  const survey = new XmlSurvey(typeFinder(rules.columns)).add(tree.document);
  return new XmlRows(tree, xmlLayout(survey, rules), rules).take();
}

/**
 * The same inputs, a few at a time, of a text of any length. Only all of it shows which elements are rows, so it is
 * read at least twice.
 * @param blocks gives the text from its start, cut at the same places each time.
 */
export async function* xmlInputsInBlocks(
  blocks: () => AsyncIterable<string> | Iterable<string>,
  rules: XmlRules,
): AsyncIterable<XmlInput[]> {
  async function pass(reader: XmlSurvey | LateValues, knownUnended?: ReadonlySet<number>): Promise<XmlTree> {
    const tree = new XmlTree(knownUnended);
    for await (const text of blocks()) {
      reader.add(tree.write(text).document);
      tree.prune();
    }
    reader.add(tree.end().document);
    return tree;
  }

  let survey = new XmlSurvey(typeFinder(rules.columns));
  const { unended } = await pass(survey);
  if (unended.size > 0) await pass((survey = new XmlSurvey(typeFinder(rules.columns))), unended);
  const layout = xmlLayout(survey, rules);
  const late = new LateValues(layout);
  if (layout.hasLateValues) await pass(late, unended);

  const tree = new XmlTree(unended);
  const rows = new XmlRows(tree, layout, rules, late.byElement);
  for await (const text of blocks()) {
    tree.write(text);
    yield rows.take();
  }
  tree.end();
  yield rows.take();
}
