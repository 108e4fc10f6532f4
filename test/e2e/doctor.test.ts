import { expect, test } from '@jest/globals';
import { Machine } from '../support/machine.js';
import { Project, type ProjectOptions } from '../support/project.js';

const machine = new Machine();
const tasks = ['one'];

async function faults(project: Project, ...args: string[]) {
  const { exitCode, stdout } = await project.cli(['doctor', '--json', ...args]);
  const findings: Record<string, string>[] = JSON.parse(stdout).findings;
  const lines = findings.map(({ level, topic, text, remedy }) => `${level} ${topic}: ${text} => ${remedy}`);
  return { exitCode, lines: lines.filter((line) => !line.startsWith('ok')) };
}

test('A sound project passes, and nothing is started or called', async () => {
  const project = new Project(machine, { tasks, files: { 'check.sh': 'touch checked' } });
  expect(await project.cli(['doctor'])).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining('0 problems, 0 warnings'),
  });
  expect([machine.processes(), project.calls(), project.git('status', '--porcelain')]).toEqual([[], [], '']);
});

test.each<[ProjectOptions, number, RegExp]>([
  [{ agent: null }, 1, /^problem agent: No coding agent.* => [^]*npm install/],
  [{ env: { RALPH_AGENT_CMD: 'no-such-agent -p' } }, 1, /^problem agent: .*no-such-agent.* => Set --agent-cmd/],
  [{ files: { 'ralph.toml': 'max-cost = "lots"' } }, 1, /^problem config: ralph.toml:1: .* => Correct/],
  [{ env: { RALPH_TEMPORAL_BIN: '/no/such' } }, 1, /^problem server: .*not an executable.* => Set RALPH_TEMPORAL_BIN/],
  [{ files: { 'prd.json': '{}' } }, 1, /^problem tasks: Several files.* => Name one with --task-file/],
  [{ env: { RALPH_VALIDATE: 'CI=1 no-such-tool test' } }, 1, /^problem checks: .* => Install no-such-tool/],
  [{ files: { STOP: '' } }, 1, /^problem start: STOP is left.* => Delete it/],
  [{ env: { RALPH_MAX_COST: '5' } }, 1, /^problem start: max-cost cannot be enforced.* => Limit the run/],
  [{ env: { RALPH_TEMPORAL_BIN: '' } }, 0, /^warning server: .*not installed.* => .*runtime up/],
  [{ git: false }, 0, /^warning git: .* => .*init --git/],
  [{ files: { 'ralph.toml': '' } }, 0, /^warning checks: No checks.* => .*AGENTS\.md/],
  [{ files: { 'PLAN.md': '' } }, 0, /^warning tasks: .*no tasks yet.* => .*start plan/],
])('%j exits %i with one finding and its remedy', async (options, exitCode, line) => {
  expect(await faults(new Project(machine, { tasks, ...options }))).toEqual({
    exitCode,
    lines: [expect.stringMatching(line)],
  });
});

test('A running runtime is sound, and a cluster is asked for its namespace and worker', async () => {
  const server = new Machine();
  const { address } = await server.json(['runtime', 'up']);
  expect((await new Project(server, { tasks }).cli(['doctor'])).stdout).toMatch(`The server is at ${address}`);

  const project = new Project(machine, { tasks });
  const finds = (exitCode: number, line: RegExp) => ({ exitCode, lines: [expect.stringMatching(line)] });
  expect(await faults(project, '--address', address)).toEqual(finds(0, /No worker polls.* => .*ralph-client worker/));
  expect(await faults(project, '--address', address, '--namespace', 'nope')).toEqual(
    finds(1, /^problem cluster: .*nope/),
  );
  await server.cli(['runtime', 'down']);
  expect(await faults(project, '--address', address)).toEqual(
    finds(1, /Cannot reach Temporal.* => Check the address/s),
  );
  expect(machine.processes()).toEqual([]);
});
