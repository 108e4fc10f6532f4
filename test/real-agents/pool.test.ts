// A pool whose hosts have the real CLIs, against a scripted model.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { Machine } from '../support/machine.js';
import { startMockModel } from '../support/mock-model.js';
import { Pool } from '../support/pool.js';
import { agentEnvironment, REAL_AGENTS } from '../support/real-agents.js';
import { atEnd } from '../support/scratch.js';

const home = new Machine();

describe.each(['claude', 'codex'] as const)('the real %s', (name) => {
  test('is left out of a pool where it has no login, and builds a task where it has one', async () => {
    const model = await startMockModel([
      { shell: "touch alpha.done && sed -i 's/\\[ \\]/[x]/' PLAN.md" },
      { say: 'Finished.' },
    ]);
    atEnd(() => model.close());
    const pool = new Pool(home);
    const project = pool.project({ tasks: ['alpha'], agent: null });
    const [loggedOut, loggedIn] = [await pool.add('out'), await pool.add('in')];
    Object.assign(project.env, agentEnvironment(name, home, model.url));
    for (const { machine } of [loggedOut, loggedIn])
      Object.assign(machine.env, agentEnvironment(name, machine, model.url));
    delete loggedOut.machine.env.ANTHROPIC_API_KEY;
    rmSync(join(loggedOut.machine.env.HOME, '.codex'), { recursive: true, force: true });

    await loggedOut.start();
    const running = project.start('build', '--model', REAL_AGENTS[name].model, '--max-cost', '20');
    await project.status((status) => status.pool?.hosts[0]?.reason?.startsWith(`${name} is not logged in.`));
    expect(model.requests).toEqual([]);
    await loggedIn.start();
    const ended = await running;
    expect(ended).toMatchObject({
      exitCode: 0,
      flags: 0,
      recent: [{ verdict: 'done', call: { host: loggedIn.name } }],
    });
    expect(ended.costUsd).toBeGreaterThan(0);
    expect(project.read('alpha.done')).toBe('');
  });
});
