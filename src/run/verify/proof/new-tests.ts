// The tests that a change brings.
import { join } from 'node:path';
import { relativePath } from '../../../host/paths.js';
import type { ChosenTests } from '../../../tasks/checks/only-tests.js';
import type { WorkDir } from '../../workspace/work-dir.js';
import { inlineTestsIn, rewritesATest, TEST_CASE, type SidedChange } from '../test-side.js';
import { functionDeclaredIn, linesOfSource, NAME } from './source-text.js';

export interface NewTests extends ChosenTests {
  /** Whether they use one of these names. */
  mention(names: string[]): boolean;
  /** Whether a test, by the name that its runner gives it, was in the changed files before, and is as it was. */
  wasThere(name: string): boolean;
}

const functionsIn = (path: string, text: string): string[] =>
  linesOfSource(path, text).flatMap((line) => functionDeclaredIn(line) ?? []);

export function newTestsIn({ root, dir }: WorkDir, changes: SidedChange[]): NewTests {
  const tests = changes
    .filter(({ side, to }) => side === 'test' && to)
    .map((each) =>
      each.hasCode ? { ...each, before: inlineTestsIn(each.before), after: inlineTestsIn(each.after) } : each,
    );
  const [before, after] = [tests.map((each) => each.before).join('\n'), tests.map((each) => each.after).join('\n')];
  const addsCases = (after.match(TEST_CASE)?.length ?? 0) > (before.match(TEST_CASE)?.length ?? 0);
  const functions = tests.flatMap((each) => {
    const old = functionsIn(each.path, each.before);
    return functionsIn(each.path, each.after).filter((name) => !old.includes(name));
  });
  const words = new Set([...(after.match(NAME) ?? []), ...(after.match(/[\w-]+/g) ?? [])]);
  return {
    files: tests.map(({ path }) => relativePath(dir, join(root, path))),
    functions: addsCases && !tests.some(rewritesATest) ? functions : [],
    mention: (names) => names.some((name) => words.has(name)),
    wasThere(name) {
      const title =
        name
          .split(/ > |::/)
          .at(-1)
          ?.replace(/\[.*|(?<=^Test\w*)\/.*/, '') ?? '';
      return addsCases && [`'${title}'`, `"${title}"`, ` ${title}(`].some((written) => before.includes(written));
    },
  };
}
