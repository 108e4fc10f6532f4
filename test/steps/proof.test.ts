// What `proven` rests on: a test that looks at a result, seen to fail for the task's sake.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { collectReport } from '../../src/run/report/collect.js';
import { Machine } from '../support/machine.js';
import { planOf, Project } from '../support/project.js';
import { write, type Files } from '../support/scratch.js';
import { openRun } from '../support/steps.js';

const machine = new Machine();

const testOf = (names: string, body: string, from = 'fees') =>
  `import assert from 'node:assert/strict';\nimport test from 'node:test';\nimport { ${names} } from '../${from}.mjs';\n${body}\n`;
const FEE = 'export const fee = (days) => days * 2;\n';
const FEE_TEST = testOf('fee', "test('fee', () => assert.equal(fee(3), 6));");
const CAP = 'export const cap = (n) => (n > 9 ? 9 : n);\n';
const CAP_TEST = testOf('cap', "test('cap', () => assert.deepEqual([cap(3), cap(10), cap(20)], [3, 9, 9]));");
const EMPTY_CAP_TEST = testOf('cap', "test('cap', () => assert.ok(cap(20)));");

async function judge(work: Files, { files = {}, flags = {}, also = '' } = {}) {
  const project = new Project(machine, {
    tasks: ['one'],
    files: { 'fees.mjs': FEE, 'test/fee.test.mjs': FEE_TEST, 'ralph.toml': 'validate = "node --test"\n', ...files },
    agent: `[ $RALPH_ROLE = review ] && { echo '<review>pass</review>'; exit; }; cp -R "$CONTROL/work/." .; tick; ${also}`,
  });
  write(join(project.control, 'work'), work);
  const { iterate, run } = await openRun(project, flags);
  const { evidence } = await iterate();
  return { project, evidence, shown: collectReport(run.ref).work[0]!.iterations[0]!.shown.join(' ') };
}

test('a test that only fails to load proves the task once it notices breakages, and runs alone for that', async () => {
  const counted = `${FEE_TEST}(await import('node:fs')).appendFileSync(process.env.CONTROL + '/runs', '.');\n`;
  const { project, ...got } = await judge(
    { 'fees.mjs': FEE + CAP, 'test/cap.test.mjs': CAP_TEST },
    { files: { 'test/fee.test.mjs': counted }, flags: { 'check-slots': 1 } },
  );
  expect(got).toEqual({
    evidence: 'proven',
    shown: 'The checks pass. The tests cannot run without the new code, and noticed 2 of 2 small breakages of it.',
  });
  expect(readFileSync(join(project.control, 'runs'), 'utf8').length).toBe(3);
});

test('one that notices none proves nothing, and the reviewer hears of that and of a function that only tests use', async () => {
  const work = { 'fees.mjs': FEE + CAP, 'test/cap.test.mjs': EMPTY_CAP_TEST };
  const { project, evidence, shown } = await judge(work, { flags: { review: true } });
  expect([evidence, shown]).toEqual(['checked', expect.stringContaining('but noticed 0 of')]);
  const { prompt } = project.calls()[1]!;
  expect(prompt).toContain(
    '- fees.mjs:2: `export const cap = (n) => (n > 9 ? 9 : n);` as `export const cap = (n) => (n <= 9',
  );
  expect(prompt).toMatch(/## New functions that only tests use\n\n.*\n\n- cap\n/);
});

test("an old test's failure does not speak for a new one, nor does the task's own check if it only runs that", async () => {
  const wired = 'export const twice = (n) => n * 2;\nexport const fee = (days) => twice(days);\n';
  const tests = FEE_TEST.replace('{ fee }', '{ fee, twice }') + "test('twice', () => assert.ok(twice(1)));\n";
  const plan = `${planOf('one')}  Verify: \`node --test test/fee.test.mjs\`\n`;
  const work = { 'fees.mjs': wired, 'test/fee.test.mjs': tests };
  const { project, evidence } = await judge(work, { files: { 'PLAN.md': plan }, flags: { review: true } });
  expect(evidence).toBe('checked');
  expect(project.calls()[1]!.prompt).not.toContain('only tests use');
});

test.each([
  [
    'a function',
    { 'fees.mjs': FEE.replace('fee', 'price'), 'test/fee.test.mjs': FEE_TEST.replace(/\bfee\b/g, 'price') },
    '',
  ],
  ['a file', { 'prices.mjs': FEE, 'test/fee.test.mjs': FEE_TEST.replace('fees', 'prices') }, 'rm fees.mjs'],
])('renaming %s proves nothing', async (_, work, also) => {
  const got = await judge(work, { also: `${also}\necho '<expectation-change>A new name.</expectation-change>'` });
  expect(got).toMatchObject({ evidence: 'checked', shown: 'The checks pass. The change only renames or moves code.' });
});

test('a wrong result on the old code is proof, if it is wrong every time', async () => {
  const lib = { 'lib.sh': 'val() { echo 1; }\n', 'ralph.toml': 'validate = "sh tests/a.sh"\n', 'tests/a.sh': '' };
  const work = (check: string) => ({ 'lib.sh': 'val() { echo 2; }\n', 'tests/a.sh': `. ./lib.sh; ${check}\n` });
  expect(await judge(work('[ $(val) = 2 ]'), { files: lib })).toMatchObject({
    evidence: 'proven',
    shown: 'The checks pass. `sh tests/a.sh` fails without the change, and passes with it.',
  });
  const flaky = work('[ $(val) = 2 ] || ! mkdir "$CONTROL/flaked" 2>/dev/null');
  expect(await judge(flaky, { files: lib, flags: { 'check-slots': 1 } })).toMatchObject({
    evidence: 'checked',
    shown: 'The checks pass. A check failed without the change, but not every time.',
  });
});

test('tests that an earlier task wrote must notice breakages too, if all that they lacked was the code', async () => {
  const files = { 'test/cap.test.mjs': EMPTY_CAP_TEST };
  expect((await judge({ 'fees.mjs': FEE + CAP }, { files })).evidence).toBe('checked');
});
