import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { cliPath, execute } from './cli';
import { projectRoot, tempFolder } from './files';

/** A fenced block, with the file that the sentence before it ends on, as in "Save this as `a.csv`:". */
const BLOCK = /(?:`(?<file>[^`\s]+)`:\n\n)?^```(?<language>\w+)\n(?<text>.*?)^```/gms;
const STEP = /^\$ (?<command>.*)\n(?<output>(?:(?!\$ ).*\n)*)/gm;

function applyDiff(path: string, diff: string) {
  const side = (lines, other) => lines.flatMap((line) => (line[0] === other ? [] : `${line.slice(1)}\n`)).join('');
  const lines = diff.split('\n').slice(0, -1);
  const [content, before] = [readFileSync(path, 'utf8'), side(lines, '+')];
  if (content.split(before).length !== 2) throw new Error(`${path} does not hold this exactly once:\n${before}`);
  writeFileSync(path, content.split(before).join(side(lines, '-')));
}

const trimmed = (text: string) => text.replace(/ +$/gm, '');

/** An ellipsis on the page stands for any text. */
function fits(shown: string, printed: string) {
  const parts = shown.split('…').map((part) => part.replace(/[^\w\s]/g, '\\$&'));
  return new RegExp(`^${parts.join('[^]*').replace(/^\[\^\]\*\n$/, '[^]*')}$`).test(printed);
}

interface Following {
  /** A folder in which the package is installed, to start from. Without one, an empty folder and the built package. */
  readonly installedIn?: string;
  /** Is called before each command, and may give it more environment variables. */
  readonly prepare?: (command: string, folder: string) => Promise<object>;
}

/**
 * Does what a page of the docs says. It saves files, applies `diff`
 * blocks, and runs `console` blocks, whose output must be as shown. `sh` blocks need AWS or the network, and are not run.
 * With RECORD_OUTPUT=1, output that differs is written to the page.
 */
export async function follow(page: string, { installedIn, prepare }: Following = {}) {
  // With --no, npx never fetches a package of that name.
  const npx = `npx() { ${installedIn ? 'command npx --no' : `shift; "${process.execPath}" "${cliPath}"`} "$@"; }`;
  const path = join(projectRoot, 'docs', page);
  const markdown = readFileSync(path, 'utf8');
  let [cwd, commands, edited] = [installedIn ?? tempFolder(), 0, ''];
  const rewritten = [];
  for (const { groups: block } of [...markdown.matchAll(BLOCK)]) {
    // A diff that names no file goes on with the last one.
    if (block.language === 'diff') applyDiff(join(cwd, (edited = block.file ?? edited)), block.text);
    else if (block.language !== 'console' && block.language !== 'sh' && block.file) {
      mkdirSync(dirname(join(cwd, block.file)), { recursive: true });
      writeFileSync(join(cwd, block.file), block.text);
    }
    if (block.language !== 'console') continue;
    let recorded = '';
    for (const {
      groups: { command, output },
    } of block.text.matchAll(STEP)) {
      const { status, stdout } = await execute('bash', ['-c', `exec 2>&1; ${npx}; ${command}`], {
        cwd,
        env: await prepare?.(command, cwd),
      });
      const printed = fits(output, trimmed(stdout)) ? output : trimmed(stdout);
      recorded += `$ ${command}\n${printed}`;
      const expected = { command, printed: output, status: command.endsWith('# exits 1') ? 1 : 0 };
      if (!process.env.RECORD_OUTPUT) expect({ command, printed, status }).toEqual(expected);
      if (command.startsWith('cd ')) cwd = join(cwd, command.slice('cd '.length));
      commands++;
    }
    rewritten.push(recorded);
  }
  if (process.env.RECORD_OUTPUT)
    writeFileSync(
      path,
      markdown.replace(/(?<=^```console\n).*?(?=^```)/gms, () => rewritten.shift()),
    );
  expect(commands).toBeGreaterThan(3);
  return cwd;
}
