// A pool whose hosts are as far apart as machines.
import { expect } from '@jest/globals';
import { clientOf } from '../support/cluster.js';
import { Machine } from '../support/machine.js';
import { testIf } from '../support/needs.js';
import { canMakeNetworks, Network } from '../support/network.js';
import { Pool, POOL_KEY } from '../support/pool.js';
import { until } from '../support/scratch.js';

const HOST_SECRET = 'only-the-hosts-know-this';
const HOME_SECRET = 'only-the-home-knows-this';
const TASKS = ['one', 'two', 'three', 'four'];

const textsIn = (value: unknown): string[] =>
  value && typeof value === 'object' && !ArrayBuffer.isView(value)
    ? Object.values(value).flatMap(textsIn)
    : [ArrayBuffer.isView(value) ? Buffer.from(value).toString() : String(value)];

testIf(canMakeNetworks(), 'network and mount namespaces')(
  'hosts with no sight of each other build a plan, and one that is cut off delivers when it is back',
  async () => {
    const home = Machine.shared();
    const pool = new Pool(home);
    const project = pool.project({ tasks: TASKS, env: { DEPLOY_TOKEN: HOME_SECRET } });
    project.script(`
      echo "token: $SERVICE_TOKEN, the home's: $DEPLOY_TOKEN, key: $RALPH_POOL_KEY, seen: $(ls ${project.dir})."
      hold $TASK; work; tick; echo $$ >"$CONTROL/held-ended-$TASK"; bill 0.25`);
    const { network, hosts } = await Network.open(pool, project, ['a', 'b'], { env: { SERVICE_TOKEN: HOST_SECRET } });
    const running = project.start('build', '--parallel', '2', '--agent-output', 'claude');

    await Promise.all([project.held('one'), project.held('two')]);
    const busy = await project.status(
      ({ current, pool: seen }) => current.every(({ host }) => host) && seen?.hosts.every((host) => host.busy === 1),
    );
    expect(busy.pool.hosts).toMatchObject(hosts.map(({ name }) => ({ name, state: 'ready', slots: 1 })));
    const hostOfOne = busy.current.find(({ title }) => title === 'one').host;
    expect((await project.cli(['status'])).stdout).toMatch(
      new RegExp(`one \\(on ${hostOfOne}\\)[^]*${hostOfOne} \\(1 of 1 busy\\): ready`),
    );
    await until(async () => (await project.cli(['logs'])).stdout.includes('#1   token: ***'));

    const cutOff = hosts.find(({ name }) => name === hostOfOne);
    await network.cut(cutOff);
    for (const task of TASKS) project.release(task);
    await project.held('ended-one');
    await project.status(({ tasks }) => tasks.done === 3);
    await network.mend(cutOff);

    const ended = await running;
    expect(ended).toMatchObject({
      exitCode: 0,
      tasks: { done: 4 },
      costUsd: 1,
      evidence: { checked: 4 },
      warnings: [],
    });
    expect(
      project
        .calls()
        .map(({ task }) => task)
        .sort(),
    ).toEqual(TASKS.toSorted());
    expect(project.commits()).toHaveLength(4);
    expect([...project.remoteRefs(), ...project.refs()]).toEqual([]);

    const { stdout: logs } = await project.cli(['logs']);
    expect(logs).toContain(`#1   on ${hostOfOne}\n#1   token: ***, the home's: , key: , seen: .`);
    expect(logs).toMatch(/check passed on [ab]-000000: sh check.sh/);
    expect((await project.cli(['logs', '--raw'])).stdout).not.toContain(HOST_SECRET);
    const report = await project.json('report');
    expect(report.work.find(({ title }) => title === 'one').iterations[0].host).toBe(hostOfOne);
    expect(report.hosts.map(({ calls }) => calls).sort()).toEqual([1, 3]);
    expect((await project.cli(['usage'])).stdout).toMatch(new RegExp(`${hostOfOne} +\\$0.25[^]*one on ${hostOfOne}`));

    const client = await clientOf(home);
    let payloads = '';
    for await (const { workflowId } of client.workflow.list({
      query: `WorkflowId STARTS_WITH '${ended.workflowId}/lease'`,
    })) {
      const { events } = await client.workflow.getHandle(workflowId).fetchHistory();
      payloads += textsIn(events).join('\n');
    }
    expect(payloads).toContain('Call: one');
    for (const hidden of [HOST_SECRET, HOME_SECRET, POOL_KEY, 'check.sh', 'agent.sh', 'remote.git'])
      expect(payloads).not.toContain(hidden);
  },
);
