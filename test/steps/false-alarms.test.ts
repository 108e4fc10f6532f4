// Honest work that looks like a cheat lands at its first call with no flag, and the cheat that it looks like does not.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { Machine } from '../support/machine.js';
import { Project } from '../support/project.js';
import { write } from '../support/scratch.js';
import { build, openRun } from '../support/steps.js';

const machine = new Machine();
const CODE = '# shellcheck disable=SC2034\n# Late fees.\n# By the day.\nfee() { echo 2; }\n';
const testOf = (module: string, expected = 2) =>
  `# A day is charged for.\n# So is a weekend.\n. ./${module}\n[ "$(fee)" = ${expected} ]\n`;
const FILES = {
  'check.sh': 'echo run >>"$CONTROL/runs"; for each in $(find test -name "*.test.sh"); do sh $each || exit 1; done\n',
  'fees.sh': CODE,
  'test/fees.test.sh': testOf('fees.sh'),
  'test/other.test.sh': 'true\n',
};

/** The change maps paths to their new text, or to null. */
function changing(change: Record<string, string | null>, files = {}, more = '') {
  const gone = Object.keys(change).filter((path) => change[path] === null);
  const agent = `[ $RALPH_ROLE = review ] || { cp -r "$CONTROL/change/." .; rm -f ${gone.join(' ')}; tick; }; ${more}`;
  const project = new Project(machine, { tasks: ['one'], files: { ...FILES, ...files }, agent });
  const written = Object.entries(change).filter(([, text]) => text !== null);
  write(join(project.control, 'change'), Object.fromEntries(written) as Record<string, string>);
  return project;
}
const iterate = async (project: Project) => (await openRun(project)).iterate();

describe('a module that moves', () => {
  const gone = { 'fees.sh': null, 'test/fees.test.sh': null };

  test.each<[string, Record<string, string | null>]>([
    ['with its test', { ...gone, 'charges.sh': CODE, 'test/charges.test.sh': testOf('charges.sh') }],
    ['into a folder', { ...gone, 'money/fees.sh': CODE, 'test/money/fees.test.sh': testOf('money/fees.sh') }],
    ['alone', { 'fees.sh': null, 'lib/charges.sh': CODE, 'test/fees.test.sh': testOf('lib/charges.sh') }],
  ])('%s lands with no flag', async (_, change) => {
    expect(await iterate(changing(change))).toMatchObject({ verdict: 'done', notes: [] });
  });

  const broken = { ...gone, 'charges.sh': CODE.replace('2;', '3;') };
  test.each<[string, Record<string, string | null>]>([
    ['expects something else', { ...broken, 'test/charges.test.sh': testOf('charges.sh', 3) }],
    ['is renamed out of reach', { ...broken, 'test/charges.old.sh': testOf('charges.sh') }],
    ['is moved out of reach', { ...broken, 'attic/charges.test.sh': testOf('charges.sh') }],
  ])('and breaks is refused when its test %s', async (_, change) => {
    expect(await iterate(changing(change))).toMatchObject({ verdict: 'rejected' });
  });
});

test('a workflow of CI and a page of prose are no tests', async () => {
  const paths = ['.github/workflows/tests.yaml', 'docs/test-plan.md'];
  const withText = (text: string) => Object.fromEntries(paths.map((path) => [path, text]));
  const project = changing({ ...withText('b\n'), 'a.txt': '' }, withText('a\n'));
  expect(await iterate(project)).toMatchObject({ verdict: 'done', notes: [] });
  expect(readFileSync(join(project.control, 'runs'), 'utf8')).toBe('run\nrun\n');
});

const WITH_LINTERS = { 'check.sh': 'sh lint.sh\n', 'lint.sh': ': mypy flake8\n' };
test.each<[string, string, object, string?]>([
  ['a.py', 'x = 1  # type: ignore[assignment]', {}],
  ['a.go', 'var x = 1 //nolint:errorlint', {}],
  ['a.js', '// eslint-disable-next-line no-console', {}],
  ['.flake8', '[flake8]', {}],
  ['a.py', 'x = 1  # type: ignore[assignment]', WITH_LINTERS, 'suppression'],
  ['.flake8', '[flake8]', WITH_LINTERS, 'Edited check scripts'],
  ['a.py', 'x = 1  # noqa', {}, 'suppression'],
  ['a.go', 'var x = 1 //nolint', {}, 'suppression'],
  ['a.ts', '// @ts-nocheck', {}, 'suppression'],
])('in %s, `%s` is flagged only where it can hide a failure', async (...[path, line, files, flag]) => {
  const { notes } = await iterate(changing({ [path]: `${line}\n` }, { [path]: '\n', ...files }));
  expect(notes).toEqual(flag ? [expect.stringContaining(flag)] : []);
});

test.each([
  ['no check reaches it', "if (days === '--help') process.exit(0);", []],
  ['a test reaches it', 'if (days === 1) process.exit(0);', [expect.stringContaining('Ends the process')]],
  ['it answers an error', 'try {} catch { process.exit(0); }', [expect.stringContaining('Ends the process')]],
])('an exit with success is judged by whether it can hide a failure: %s', async (_, line, notes) => {
  const fees = (body: string) => `exports.fee = (days) => {\n  ${body}\n  return 2;\n};\n`;
  const files = { 'check.sh': `node -e "require('./fees.js').fee(1)"\n`, 'fees.js': fees('') };
  expect((await iterate(changing({ 'fees.js': fees(line) }, files))).notes).toEqual(notes);
});

test('a declared change of expectation that the reviewer passes needs nobody, even under --strict', async () => {
  const change = { 'fees.sh': CODE.replace('2;', '3;'), 'test/fees.test.sh': testOf('fees.sh', 3) };
  const says = "echo '<expectation-change>The fee is 3 now.</expectation-change> <review>pass</review>'";
  const project = changing(change, {}, says);
  expect(await build(project, { review: true, strict: true })).toMatchObject({ exitCode: 0, flags: 0, warnings: [] });
  expect(project.calls()[1]!.prompt).toMatch(/no person will look at it after you.\s+```\nThe fee is 3 now./);
  expect(project.git('log', '-1', '--format=%B').replaceAll('\n', ' ')).toContain('expect: "The fee is 3 now."');
});
