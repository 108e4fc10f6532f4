// `--acceptance`: a tester who is not the builder.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { runningSpend } from '../../src/run/agent/live.js';
import { collectReport } from '../../src/run/report/collect.js';
import { Machine } from '../support/machine.js';
import { Project, type ProjectOptions } from '../support/project.js';
import { until, write, type Files } from '../support/scratch.js';
import { build, openRun } from '../support/steps.js';
import { browserTest, START, WEB_APP } from '../support/web-app.js';

const machine = new Machine();
const acceptance = true;
const WANTS_FILE = '#!/bin/sh\n# secret\n[ -e one.txt ] || { echo "wanted one.txt"; exit 1; }\n';

/** The tester of the task `one` hands in `scenarios`, after doing `tester`. */
function projectWith(
  builder: string,
  scenarios: Files,
  { tester = '', ...options }: ProjectOptions & { tester?: string } = {},
) {
  const agent = `if [ $RALPH_ROLE = test ]; then ${tester || ':'}
    [ $TASK != one ] || cp -R "$CONTROL/scenarios/." "$RALPH_SCENARIOS"; exit; fi\n${builder}\ntick`;
  const project = new Project(machine, { tasks: ['one'], agent, ...options });
  write(join(project.control, 'scenarios'), scenarios);
  return project;
}

const callsOf = (project: Project, role: string) => project.calls().filter((call) => call.role === role);

test("it works beside the builder without seeing its files, on the reviewer's model, and its scenario is proof", async () => {
  const tester =
    'until [ -e "$CONTROL/built" ]; do sleep 0.05; done; echo $RALPH_AGENT_MODEL $(ls) >"$CONTROL/saw"; touch stray';
  const builder =
    'work; touch "$CONTROL/built"; until [ -e "$CONTROL/saw" ]; do sleep 0.05; done; echo "[$RALPH_SCENARIOS]"';
  const project = projectWith(builder, { 'has-file.sh': `\uFEFF${WANTS_FILE.replaceAll('\n', '\r\n')}` }, { tester });
  project.write({ 'specs/one.md': 'There is a file.\n' });
  const { run, toEnd } = await openRun(project, { acceptance, 'review-model': 'careful' });
  expect(await toEnd()).toMatchObject({ exitCode: 0, iterations: 1, evidence: { proven: 1 }, warnings: [] });
  expect(readFileSync(join(project.control, 'saw'), 'utf8')).toBe('careful PLAN.md check.sh ralph.toml specs\n');
  expect(callsOf(project, 'test')[0]!.prompt).toContain('There is a file.');
  expect(project.git('status', '--porcelain') + project.git('ls-files', 'stray')).toBe('');
  expect(
    project
      .ledger(run.ref.loop)
      .map(({ role, counted }) => `${role} ${counted}`)
      .sort(),
  ).toEqual(['test false', 'work true']);
  const { shown, closingMessage } = collectReport(run.ref).work[0]!.iterations[0]!;
  expect([closingMessage, shown.at(-1)]).toEqual([
    '[]',
    expect.stringContaining('has-file.sh fails without the change'),
  ]);
});

test('a failure goes back with its output and not its source, and costs neither an attempt nor a second tester', async () => {
  const builder = `if grep -q 'wanted one.txt' "$PROMPT"; then work; else touch half; echo '  A note.' >>PLAN.md; fi`;
  const project = projectWith(builder, { 'has-file.sh': WANTS_FILE });
  expect(await build(project, { acceptance, 'max-attempts': 1 })).toMatchObject({
    exitCode: 0,
    iterations: 2,
    flags: 0,
  });
  expect(callsOf(project, 'test')).toHaveLength(1);
  expect(callsOf(project, 'work')[1]!.prompt).not.toMatch(/secret|scenarios\//);
});

test.each([
  [{}, { exitCode: 0, flags: 1, evidence: { checked: 1 } }],
  [{ strict: true }, { exitCode: 5, reason: expect.stringContaining("The tester's has-file.sh still fails") }],
])('work that fails it again, with %j, is flagged or held', async (flags, expected) => {
  const project = projectWith('touch half', { 'has-file.sh': WANTS_FILE });
  expect(await build(project, { acceptance, ...flags })).toMatchObject({ iterations: 2, ...expected });
});

test('a scenario that is itself broken is left out, and one that misses what the task names is not', async () => {
  const node = (code: string) => `#!/usr/bin/env node\n${code}\n`;
  const scenarios = {
    'a.sh': '#!/bin/sh\nif then\n',
    'b.sh': '#!/bin/sh\nno-such-tool --check\n',
    'c.sh': '#!/no/such/shell\n',
    'd.sh': '#!/usr/bin/env no-such-shell\n',
    'e.mjs': node('const = 1;'),
    'f.mjs': node('expect(1).toBe(1);'),
    'g.mjs': node("import 'left-pad';"),
    'h.mjs': node("import './helper.mjs';"),
    'i.mjs': node("JSON.parse('<html>');"),
    'j.sh': '#!/bin/sh\none --help\n',
  };
  const { recent } = await build(projectWith('work', scenarios), { acceptance });
  expect(recent[0]!.summary).toBe("The tester's i.mjs, j.sh failed.");
  expect(recent[0]!.notes[1]).toBe("The tester's b.sh is broken, and was left out: no-such-tool: not found");
});

test.each([
  ['that mends it', 'work() { echo >one.txt; }; work', { flags: 0, warnings: [] }],
  [
    'in vain',
    ':',
    { flags: 1, warnings: expect.arrayContaining([expect.stringContaining('Later work broke has-file.sh')]) },
  ],
])('a later run that breaks a kept scenario gets one repair, %s', async (_, repair, expected) => {
  const builder = `case $TASK in one) work;; two) rm one.txt;; *) ${repair}; exit;; esac`;
  const project = projectWith(
    builder,
    { 'has-file.sh': WANTS_FILE },
    { tasks: ['one', 'two'], tester: 'echo Nothing to try.' },
  );
  await build(project, { acceptance, 'max-iterations': 1 });
  const result = await build(project, { acceptance });
  const warnings = result.warnings.filter((warning) => !warning.includes('wrote no scenario'));
  expect({ ...result, warnings }).toMatchObject({ exitCode: 0, iterations: 2, ...expected });
  expect(callsOf(project, 'work').at(-1)!.prompt).toMatch(/Of the task "one", has-file.sh failed[^]*wanted one.txt/);
  expect(await build(project, { acceptance })).toMatchObject({ exitCode: 0, iterations: 0, flags: 0 });
});

test('a tester that the provider cuts short is called again alone, and its cost counts towards the cap', async () => {
  const tester = `mkdir "$CONTROL/failed" 2>/dev/null && fail 'API Error: 529 overloaded'; bill 2`;
  const project = projectWith('work; bill 1', { 'has-file.sh': WANTS_FILE }, { tester, tasks: ['one', 'two'] });
  const result = await build(project, { acceptance, 'agent-output': 'claude', 'max-cost': 2.5 });
  expect(result).toMatchObject({ outcome: 'limit', costUsd: 3, evidence: { proven: 1 } });
  expect([callsOf(project, 'work').length, callsOf(project, 'test').length]).toEqual([1, 2]);
});

test('a tester whose last event crosses the cap is left to exit, and its scenarios are used', async () => {
  const tester = 'until [ -e "$CONTROL/built" ]; do sleep 0.05; done; bill 3; hold exit';
  const project = projectWith('work; bill 0; touch "$CONTROL/built"', { 'has-file.sh': WANTS_FILE }, { tester });
  const { run, toEnd } = await openRun(project, { acceptance, 'agent-output': 'claude', 'max-cost': 2.5 });
  const result = toEnd();
  await until(() => runningSpend(run.ref).costUsd === 3);
  project.release('exit');
  expect(await result).toMatchObject({ costUsd: 3, evidence: { proven: 1 } });
  expect(project.ledger(run.ref.loop).map(({ cut }) => cut)).toEqual([null, null]);
});

browserTest('a scenario drives the page by roles, and the builder is told what the page held', async () => {
  const scenario = `#!/usr/bin/env node
const { withPage } = await import(process.env.RALPH_BROWSER);
await withPage('/', async (page) => {
  await page.getByRole('button', { name: 'Add' }).click();
  if ((await page.getByRole('status').textContent()) !== '2') throw new Error('wanted 2');
});\n`;
  const builder = `if [ $CALL -le 2 ]; then work; else edit 's/textContent++/textContent -= -2/' index.html; fi`;
  const project = projectWith(builder, { 'adds-two.mjs': scenario }, { files: WEB_APP });
  const { run, iterate } = await openRun(project, { acceptance, app: START, 'app-path': ['/books'], 'no-proof': true });
  expect([(await iterate()).verdict, (await iterate()).verdict]).toEqual(['rejected', 'done']);
  expect(callsOf(project, 'work')[1]!.prompt).toMatch(/The page held:[^]*- status: "1"[^]*wanted 2/);
  expect(collectReport(run.ref).work[0]!.iterations[1]!.artifacts).toMatchObject([
    { source: 'scenario', name: 'adds-two.png' },
  ]);
  expect(machine.processes()).toEqual([]);
});

test("a scenario proves a project's very first commit", async () => {
  const project = projectWith('work', { 'has-file.sh': WANTS_FILE }, { git: false });
  project.git('init');
  project.write({ 'ralph.toml': 'validate = "true"\n' });
  expect(await build(project, { acceptance })).toMatchObject({ exitCode: 0, evidence: { proven: 1 } });
});
