// New functions that tests call and nothing else does. The product may never reach them.
import type { Git } from '../../../host/git/git.js';
import { isTestFile, withoutInlineTests, type SidedChange } from '../test-side.js';
import { findNewCode } from './new-code.js';
import { functionDeclaredIn, linesOfSource, NAME, PASSES_A_NAME_ON } from './source-text.js';

const MOST_FUNCTIONS = 30;
const PROSE = /\.(md|rst|txt|adoc)$/;

function uses({ path, after }: SidedChange, name: string): boolean {
  return linesOfSource(path, withoutInlineTests(after)).some((line) => {
    const isListed = PASSES_A_NAME_ON.test(line.text) || line.text.trim() === `${name},`;
    return !isListed && functionDeclaredIn(line) !== name && line.text.match(NAME)?.includes(name);
  });
}

export async function findTestOnlyFunctions(
  git: Git,
  commit: string,
  { changes, edits }: Record<'changes' | 'edits', SidedChange[]>,
): Promise<string[]> {
  const { functions } = await findNewCode(git, changes, edits);
  const tested = new Set(changes.flatMap(({ side, after }) => (side === 'test' ? (after.match(NAME) ?? []) : [])));
  const found: string[] = [];
  for (const name of functions.filter((each) => tested.has(each)).slice(0, MOST_FUNCTIONS)) {
    const { stdout } = await git.attempt(['grep', '--no-color', '-IlzwF', '-e', name, commit]);
    const paths = stdout.split('\0').flatMap((each) => each.slice(commit.length + 1) || []);
    const isUsed = paths.some((path) => {
      const change = changes.find((each) => each.path === path);
      return !isTestFile(path) && !PROSE.test(path) && (!change || uses(change, name));
    });
    if (!isUsed) found.push(name);
  }
  return found;
}
