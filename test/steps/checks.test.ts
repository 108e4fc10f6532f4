// Checks that can be relied on, and what the next prompt is told.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { Machine } from '../support/machine.js';
import { CHECK, planOf, Project } from '../support/project.js';
import { openRun } from '../support/steps.js';

const machine = new Machine();
const tasks = ['one', 'two'];
const failOnce = (when: string) => `if ${when} && mkdir "$CONTROL/once" 2>/dev/null; then exit 1; fi\n${CHECK}`;
const tap = (name: string, test: string) =>
  `if ${test}; then echo "ok 1 - ${name}"; else echo "not ok 1 - ${name}"; code=1; fi\n`;
const TAP = (...lines: string[]) => `echo 'TAP version 13'; code=0\n${lines.join('')}exit $code\n`;

test('a flake at the baseline does not switch the check off', async () => {
  const project = new Project(machine, { tasks, files: { 'check.sh': failOnce('true') }, agent: 'touch broken; tick' });
  const { iterate, end } = await openRun(project);
  expect(await iterate()).toMatchObject({ verdict: 'rejected' });
  expect((await end()).warnings.join()).toContain('is flaky');
});

test('a flake costs no attempt, and is reported', async () => {
  const project = new Project(machine, { tasks, files: { 'check.sh': failOnce('[ -e one.txt ]') } });
  expect(await (await openRun(project)).iterate()).toMatchObject({
    verdict: 'done',
    notes: [expect.stringContaining('is flaky')],
  });
});

test.each([
  [{ validate: 'cd . && FOO=1 not-installed test' }, 'needs not-installed'],
  [{ validate: 'sleep 60', 'check-timeout': '1s' }, '--check-timeout'],
  [{ validate: 'false', 'require-green': true }, '--require-green'],
])('the start is refused with %j', async (flags, words) => {
  await expect(openRun(new Project(machine, { tasks }), flags)).rejects.toThrow(words);
});

test('a check that the agent added and that never passed can be withdrawn', async () => {
  const listing = (...commands: string[]) =>
    `printf '## Validation\\n\\n${commands.map((each) => `- \`${each}\`\\n`).join('')}' >AGENTS.md`;
  const agent = `work; tick; if [ $CALL = 1 ]; then ${listing('sh check.sh', 'sh wrong.sh')}; else ${listing('sh check.sh')}; fi`;
  const { iterate } = await openRun(new Project(machine, { tasks, agent, files: { 'ralph.toml': '' } }));
  expect([(await iterate()).board.failing, (await iterate()).board.failing]).toEqual([['sh wrong.sh'], []]);
});

test('on a failing baseline a test that passed may not start failing, and the prompts name both', async () => {
  const files = { 'check.sh': TAP(tap('old trouble', 'false'), tap('adds', '[ ! -e broken ]')) };
  const project = new Project(machine, {
    tasks,
    files,
    agent: 'work; tick; [ $CALL = 1 ] && touch broken || rm broken',
  });
  const { iterate } = await openRun(project);
  expect(await iterate()).toMatchObject({ verdict: 'rejected', summary: expect.stringMatching(/failed: adds\.$/) });
  expect(await iterate()).toMatchObject({ verdict: 'done', evidence: 'claimed' });
  expect(project.calls().map(({ prompt }) => /- old trouble/.test(prompt) + ' ' + /^- adds/m.test(prompt))).toEqual([
    'true false',
    'true true',
  ]);
});

test('of a hidden check the agent learns only the names of failing tests', async () => {
  const project = new Project(machine, { tasks, agent: 'env >>"$PROMPT"; work; tick; touch special' });
  const hidden = `echo needle-output; ${TAP(tap('rounds up', '[ ! -e special ]'))}`;
  project.env.RALPH_HIDDEN_CHECK = hidden;
  const { iterate } = await openRun(project);
  const facts = [await iterate(), await iterate()];
  expect(facts[0]).toMatchObject({ verdict: 'rejected', summary: expect.stringContaining('a hidden check') });
  expect(project.calls()[1].prompt).toContain('- rounds up');
  expect(JSON.stringify([facts, project.calls()])).not.toContain('needle');
});

test('a task that touches no test costs one run of the checks, and one that does costs three at once and one to confirm', async () => {
  const untilAllThree = 'while wc -l <"$CONTROL/runs" | grep -qw "[34]"; do sleep 0.05; done; sleep 0.5';
  const files = { 'check.sh': `echo >>"$CONTROL/runs"\n${untilAllThree}; sh tests/a.sh`, 'tests/a.sh': 'true\n' };
  const agent = 'work; tick; [ $TASK = one ] || echo "[ -e two.txt ]" >>tests/a.sh';
  const project = new Project(machine, { tasks, files, agent });
  const { iterate } = await openRun(project);
  const runs = () => readFileSync(join(project.control, 'runs'), 'utf8').length;
  expect([runs(), (await iterate()).evidence, runs(), (await iterate()).evidence, runs()]).toEqual([
    1,
    'checked',
    2,
    'proven',
    6,
  ]);
});

test.each([
  [{}, 'proven'],
  [{ 'no-proof': true }, 'checked'],
])("a task's own check must pass, and with %j makes it %s", async (flags, evidence) => {
  const files = { 'PLAN.md': `${planOf('one')}  Verify: \`test -e wanted\`\n` };
  const agent = 'work; tick; [ $CALL = 1 ] && edit s/wanted/PLAN.md/ PLAN.md || touch wanted';
  const { iterate } = await openRun(new Project(machine, { tasks, files, agent }), flags);
  expect([await iterate(), await iterate()]).toMatchObject([{ verdict: 'rejected' }, { verdict: 'done', evidence }]);
});

test.each([
  ['flagged', 'work; tick; echo "# noqa" >a.py'],
  ['merely claimed', 'tick'],
])('--strict sets aside %s work for a person', async (_, agent) => {
  const project = new Project(machine, { tasks, agent });
  expect((await (await openRun(project, { strict: true })).iterate()).needsHuman).toContain(
    '--strict wants you to look',
  );
  expect(project.commits()).toEqual([]);
});

test('later attempts climb the rungs and start clean after two like failures, and the next task starts over', async () => {
  const files = { 'PLAN.md': `${planOf('one', 'two', 'three')}  Model: tiny\n` };
  const agent =
    'echo "model $RALPH_AGENT_MODEL $(ls broken)" >>"$PROMPT"; work; tick; [ $CALL -gt 2 ] || echo wrong >broken';
  const project = new Project(machine, { tasks, files, agent });
  const { iterate } = await openRun(project, { model: 'small', escalate: ['large', 'model=huge'] });
  for (let count = 0; count < 5; count++) await iterate();
  const calls = project.calls();
  expect(calls.map(({ prompt }) => /model (.*)\n$/.exec(prompt)![1].trim())).toEqual([
    'small',
    'large broken',
    'huge',
    'small',
    'tiny',
  ]);
  expect(calls[2].prompt).toMatch(/start afresh[^]*\+wrong/);
});

test('an agent that forgot to tick is told just that, and the prompt has the spec that its task names', async () => {
  const files = { 'PLAN.md': planOf('one (see b.md)'), 'specs/a.md': 'Apples.', 'specs/b.md': 'Bananas.' };
  const project = new Project(machine, { tasks, files, agent: '[ $CALL = 1 ] && echo >work || tick one' });
  const { iterate } = await openRun(project);
  expect([await iterate(), await iterate()]).toMatchObject([
    { verdict: 'progress' },
    { verdict: 'done', evidence: 'checked' },
  ]);
  expect(project.calls()[1].prompt).toMatch(/Bananas[^]*not marked as done/);
  expect(project.calls()[1].prompt).not.toContain('Apples');
});

test('the audit turns gaps into tasks until it finds none', async () => {
  const auditor =
    '[ -e gap.txt ] && echo "<audit>pass</audit>" || printf "<gap>gap\\nVerify: \\`false\\`\\n- [ ] more</gap>"';
  const project = new Project(machine, {
    tasks: ['one'],
    agent: `if [ $RALPH_ROLE = audit ]; then ${auditor}; else work; tick; fi`,
  });
  const { iterate } = await openRun(project, { audit: true });
  const facts = [await iterate(), await iterate(), await iterate(), await iterate()];
  expect(
    facts.map(({ task, verdict }) => `${task.key.slice(0, 5) === 'audit' ? 'audit' : task.title} ${verdict}`),
  ).toEqual(['one done', 'audit done', 'gap done', 'audit done']);
  expect(facts[3].board).toMatchObject({ ready: [], held: [], tasks: { total: 2, done: 2 } });
});

test.each([
  [
    'a changed expectation is flagged',
    'echo "expect 5" >tests/sum',
    ['Changed tests that no check could run: tests/sum.'],
  ],
  ['an added one is not', 'echo "expect 5" >>tests/sum', []],
])('under a check that fails before its tests, %s', async (_, edit, notes) => {
  const files = { 'check.sh': 'echo "the formatter objects"; exit 1', 'tests/sum': 'expect 4\n' };
  const { iterate } = await openRun(new Project(machine, { tasks, files, agent: `${edit}; work; tick` }));
  expect(await iterate()).toMatchObject({ verdict: 'done', evidence: 'claimed', notes });
});
