// The real CLIs, set up by `init --mcp`, hand work over and read the result. Only the model is scripted.
import { execa } from 'execa';
import { expect, test } from '@jest/globals';
import { CLI, Machine } from '../support/machine.js';
import { startMockModel } from '../support/mock-model.js';
import { Project } from '../support/project.js';
import { agentEnvironment, REAL_AGENTS } from '../support/real-agents.js';
import { atEnd } from '../support/scratch.js';

const PROMPT = 'Do this in the background.';
const ARGS = {
  claude: ['--print', PROMPT, '--allowedTools', 'mcp__ralph-client'],
  opencode: ['run', PROMPT],
};

test.each(['claude', 'opencode'] as const)(
  'the real %s adds a request through MCP, waits for it and reads its report',
  async (agent) => {
    const machine = new Machine();
    await machine.standIn('ralph-client', `exec node ${CLI} "$@"`);
    const project = new Project(machine, { tasks: ['not this'] });
    const name = 'write-greeting';
    const loading =
      agent === 'claude' ? [{ load: ['add', 'wait', 'report'].map((tool) => `mcp__ralph-client__${tool}`) }] : [];
    const model = await startMockModel([
      ...loading,
      { mcp: 'add', input: { text: 'Write the greeting', maxIterations: 2 } },
      ...Array.from({ length: 4 }, () => ({ mcp: 'wait', input: { name } })),
      { mcp: 'report', input: { name } },
      { say: 'It is ready to land.' },
    ]);
    atEnd(() => model.close());
    const env = { ...agentEnvironment(agent, machine, model.url), ...project.env, PWD: project.dir };
    expect((await project.cli(['init', '--mcp', '--yes'], { env })).exitCode).toBe(0);

    const args = [...ARGS[agent], '--model', REAL_AGENTS[agent].model];
    const { stdout } = await execa(agent, args, { cwd: project.dir, env, extendEnv: false, stdin: 'ignore' });
    expect(stdout).toContain('It is ready to land.');
    const asked = model.requests.filter(({ step }) => step !== null).map(({ body }) => body.replaceAll('\\', ''));
    expect(asked[0]).toContain('Hand work from this conversation to ralph-client');
    expect(asked[loading.length + 1]).toContain(`"name":"${name}"`);
    expect(asked.at(-1)).toMatch(/"state":"ready".*"title":"Write the greeting","state":"done","evidence":"checked"/);
    expect(project.git('show', `ralph/${name}:Write the greeting.txt`)).toBe('Write the greeting');
    expect(project.calls()).toHaveLength(1);
  },
);
