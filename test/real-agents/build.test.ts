// `start build` with each real CLI, against a scripted model.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { CLI, Machine } from '../support/machine.js';
import { Hold, startMockModel, type MockModel, type Step } from '../support/mock-model.js';
import { Project } from '../support/project.js';
import {
  agentEnvironment,
  listPriceUsd,
  REAL_AGENT_NAMES,
  REAL_AGENTS,
  type RealAgentName,
} from '../support/real-agents.js';
import { atEnd, until, write } from '../support/scratch.js';
import { START, WEB_APP } from '../support/web-app.js';

const machine = new Machine();

/** The scripted model never runs this, so each line of its log is a run by the runner. */
const CHECK = 'echo *.done >> "$CONTROL/checks.log"\n';

async function setUp(name: RealAgentName, tasks: string[], hold?: Hold, first: Step[] = []) {
  const project = new Project(machine, { tasks, files: { 'check.sh': CHECK }, agent: null });
  const script = tasks.flatMap((task, index): Step[] => [
    ...(index === 0 ? first : []),
    { write: join(project.dir, `${task}.done`), content: `${task}\n` },
    {
      edit: join(project.dir, 'PLAN.md'),
      line: `- [ ] ${task}`,
      replacement: `- [x] ${task}`,
      hold: index === 0 ? hold : undefined,
    },
    { say: `Finished ${task}.` },
  ]);
  const model = await startMockModel(script);
  atEnd(() => model.close());
  Object.assign(project.env, agentEnvironment(name, machine, model.url));
  return {
    project,
    model,
    script,
    start: (...flags: string[]) => project.start('build', '--model', REAL_AGENTS[name].model, ...flags),
  };
}

const stepsAsked = (model: MockModel): number[] => model.requests.flatMap(({ step }) => step ?? []);

/** The sum of the costs in Claude Code's own result lines. */
function costReportedByClaude(workflowId: string): number {
  const runs = join(machine.home, 'checkouts', workflowId, 'runs');
  return readdirSync(runs, { recursive: true, encoding: 'utf8' })
    .filter((path) => path.endsWith('/stdout'))
    .flatMap((path) => readFileSync(join(runs, path), 'utf8').split('\n').filter(Boolean))
    .flatMap((line) => JSON.parse(line).total_cost_usd ?? [])
    .reduce((sum, cost) => sum + cost, 0);
}

async function killWorker(): Promise<void> {
  const { workerPid } = await machine.runtime();
  process.kill(workerPid, 'SIGKILL');
  await until(async () => ![null, workerPid].includes((await machine.runtime()).workerPid));
}

describe.each(REAL_AGENT_NAMES)('the real %s', (name) => {
  const tasks = name === 'claude' ? ['alpha', 'beta', 'gamma'] : ['alpha', 'beta'];

  test(`completes a plan of ${tasks.length} tasks, with a checked commit for each and the cost as billed`, async () => {
    const { project, model, script, start } = await setUp(name, tasks);
    const result = await start();

    expect(result).toMatchObject({ exitCode: 0, outcome: 'complete', iterations: tasks.length, warnings: [] });
    expect(result.stderr).toContain(`Agent: ${name}`);
    expect(project.commits()).toEqual(tasks);
    expect(project.git('show', '--name-only', '--format=', 'HEAD').split('\n').sort()).toEqual(
      ['PLAN.md', `${tasks.at(-1)}.done`, 'progress.txt'].sort(),
    );
    expect(project.git('status', '--porcelain')).toBe('');
    const checked = tasks.map((_, last) =>
      tasks
        .slice(0, last + 1)
        .map((task) => `${task}.done`)
        .join(' '),
    );
    expect(readFileSync(join(project.control, 'checks.log'), 'utf8')).toBe(['*.done', ...checked, ''].join('\n'));
    expect(stepsAsked(model)).toEqual([...script.keys()]);
    expect(result.tokens).toEqual(model.billed());
    expect(result.costUsd).toBeCloseTo(listPriceUsd(name, model.billed()), 5);
    if (name === 'claude') expect(result.costUsd).toBeCloseTo(costReportedByClaude(result.workflowId), 5);
  });
});

test.each(['claude', 'codex'] as const)('the real %s may look at the page as a reviewer', async (name) => {
  const look = `node ${join(CLI, '../../bridges/app/main.js')} '--app=${START}' --path /`;
  const { project, model, script, start } = await setUp(name, ['alpha']);
  script.push({ shell: look }, { say: '<review>pass</review>' });
  project.write(WEB_APP);
  project.git('add', '--all');
  project.git('commit', '--message', 'Add the app');
  // Codex runs commands in a login shell, which forgets PATH.
  write(project.env.HOME!, { '.bash_profile': `PATH=${machine.env.PATH}\n` });
  expect(await start('--review', '--app', START, '--app-path', '/books')).toMatchObject({ exitCode: 0, warnings: [] });
  expect(model.requests.at(-1)!.body).toMatch(/button \W+Add/);
  const { artifacts } = (await project.json('report')).work[0].iterations[0];
  expect(artifacts).toMatchObject(Array(2).fill({ source: 'reviewer' }));
});

test('the real claude finishes a call during which the worker is killed, and repeats no request', async () => {
  const hold = new Hold();
  const { project, model, script, start } = await setUp('claude', ['alpha', 'beta'], hold);
  const ending = start();
  await Promise.race([hold.reached, ending]);
  await killWorker();
  hold.release();

  const result = await ending;
  expect(result).toMatchObject({ exitCode: 0, outcome: 'complete', iterations: 2 });
  expect(stepsAsked(model)).toEqual([...script.keys()]);
  expect(project.commits()).toEqual(['alpha', 'beta']);
  expect(project.ledger(result.workflowId)).toHaveLength(2);
  expect(result.costUsd).toBeCloseTo(listPriceUsd('claude', model.billed()), 5);
});

test.each([
  { name: 'opencode', command: 'opencode acp', costBasis: 'reported', calls: 2 },
  { name: 'gemini', command: 'gemini --acp --skip-trust', costBasis: 'unknown', calls: 2 },
  // Copilot ends its turn at a refusal, so the first task takes two calls.
  { name: 'copilot', command: 'copilot --acp --model gpt-4.1', costBasis: 'unknown', calls: 3 },
] as const)(
  'the real $name builds two tasks over ACP through a worker kill, and repeats no request',
  async ({ name, command, costBasis, calls }) => {
    const hold = new Hold();
    const shells = [
      { shell: "node -e \"fs.writeFileSync('allowed.txt', '')\"" },
      { shell: 'touch denied.txt && git push' },
    ];
    const { project, model, script, start } = await setUp(name, ['alpha', 'beta'], hold, shells);
    // OpenCode asks for nothing unless it is told to, and by default ends its turn at a refusal.
    project.write({ 'opencode.json': '{"permission":"ask","experimental":{"continue_loop_on_deny":true}}' });
    const ending = start('--agent', 'acp', '--agent-cmd', command);
    await Promise.race([hold.reached, ending]);
    await killWorker();
    hold.release();

    const result = await ending;
    expect(result).toMatchObject({ exitCode: 0, outcome: 'complete', iterations: calls, tasks: { done: 2 } });
    expect(stepsAsked(model)).toEqual([...script.keys()]);
    expect(project.git('ls-files', '*.done', '*ed.txt').split('\n')).toEqual([
      'allowed.txt',
      'alpha.done',
      'beta.done',
    ]);
    expect(project.ledger(result.workflowId)).toMatchObject(Array(calls).fill({ costBasis, exitCode: 0 }));
    expect(result.costUsd > 0).toBe(costBasis === 'reported');
  },
);
