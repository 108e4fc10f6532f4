// Narrows a check to some test files, for the runners that allow it. The result is a guess until it has been run.
import { posix } from 'node:path';
import { shellWord } from '../../loop/shell-words.js';
import { filesBelow, type ProjectFiles } from '../project-files.js';
import { scriptsIn } from './stacks/node.js';

export interface ChosenTests {
  /** From the project's folder. */
  files: string[];
  /** The test functions that are new in them. Empty if an older one has changed too. */
  functions: string[];
}

interface Narrowing {
  /** The words that start the runner. */
  start: RegExp;
  file: RegExp;
  argumentsFor(tests: ChosenTests): string[];
}

const SCRIPT = /(?:[._-](?:test|spec)|(?:^|\/)(?:test[_.-][^/]*|(?:tests?|__tests__|spec)\/[^/]+))\.[cm]?[jt]sx?$/;
const PYTHON = /(?:^|\/)test[^/]*\.py$|_test\.py$/;

const NARROWINGS: Narrowing[] = [
  { start: /\b(?:node|tsx)(?: \S+)*? --test(?= |$)/, file: SCRIPT, argumentsFor: ({ files }) => files },
  { start: /\b(?:jest|vitest(?: run)?|mocha)(?= |$)/, file: SCRIPT, argumentsFor: ({ files }) => files },
  { start: /\bpytest(?= |$)/, file: PYTHON, argumentsFor: ({ files }) => files },
  { start: /-m unittest(?! discover)(?= |$)/, file: PYTHON, argumentsFor: ({ files }) => files },
  {
    start: /\bgo test(?= |$)/,
    file: /_test\.go$/,
    argumentsFor: ({ files, functions }) => [
      ...(functions.length > 0 ? ['-run', `^(${functions.join('|')})$`] : []),
      ...new Set(files.map((path) => `./${posix.dirname(path)}`)),
    ],
  },
  {
    start: /\bcargo test(?!.* -- )(?= |$)/,
    file: /\.rs$/,
    argumentsFor: ({ functions }) => (functions.length > 0 ? ['--', ...functions] : []),
  },
];

const STEP = /(?:'[^']*'|"[^"]*"|[^;&'"]|(?<!&)&(?!&))+/g;
const PACKAGE_SCRIPT = /^\s*(?:npm|pnpm|yarn)(?: run)? ([\w:-]+)\s*$/;
const TAKES_NO_VALUE = /^(?:-[qvxs]+|--(?:ci|run|silent|verbose|recursive|runInBand)|-race|-cover|.*=.*|[^-].*|)$/;

/** The runner's own arguments, without those that name tests. */
function withoutPaths(args: string, project: ProjectFiles): string[] {
  const words = args.match(/(?:'[^']*'|"[^"]*"|\S)+/g) ?? [];
  const namesTests = (word: string): boolean => /^[^-].*(?:\*|\.\.\.)|^\*/.test(word) || project.exists(word);
  return words.filter((word, at) => !(TAKES_NO_VALUE.test(words[at - 1] ?? '') && namesTests(word)));
}

function narrowStep(step: string, tests: ChosenTests, project: ProjectFiles): string | null {
  for (const narrowing of NARROWINGS) {
    const found = narrowing.start.exec(step);
    const files = tests.files.filter((path) => narrowing.file.test(path));
    const added = found && files.length > 0 ? narrowing.argumentsFor({ ...tests, files }) : [];
    if (!found || added.length === 0 || /[|<>]/.test(step)) continue;
    const end = found.index + found[0].length;
    return [step.slice(0, end), ...withoutPaths(step.slice(end), project), ...added.map(shellWord), ''].join(' ');
  }
  return null;
}

function narrowScript(step: string, tests: ChosenTests, project: ProjectFiles): string | null {
  const [name, scripts] = [PACKAGE_SCRIPT.exec(step)?.[1], scriptsIn(project, 'package.json')];
  const line = name && !scripts.has(`pre${name}`) && scripts.get(name);
  // A script that calls another is left as it is.
  const narrowed = line && onlyTests(line, tests, { ...project, read: () => null });
  return narrowed ? ` (PATH="$PWD/node_modules/.bin:$PATH"; ${narrowed}) ` : null;
}

/** A shell line that runs only those tests; null where none is known. */
export function onlyTests(line: string, tests: ChosenTests, project: ProjectFiles): string | null {
  let folder = '.';
  const narrowed = line.replace(STEP, (step) => {
    folder = posix.join(folder, /^\s*cd ([\w./-]+)\s*$/.exec(step)?.[1] ?? '.');
    const files = tests.files.map((path) => posix.relative(folder, path)).filter((path) => !/^(\.\.|-)/.test(path));
    const [here, below] = [{ ...tests, files }, filesBelow(project, folder)];
    return narrowScript(step, here, below) ?? narrowStep(step, here, below) ?? step;
  });
  return narrowed === line ? null : narrowed.trim();
}
