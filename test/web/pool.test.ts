import { expect, test } from '@jest/globals';
import { pageLinks } from '../../src/loop/page-links.js';
import { Machine } from '../support/machine.js';
import { PHONE, Visitor } from '../support/page.js';
import { Pool } from '../support/pool.js';

test("the page shows each task's host, and the pool's hosts with their health and load", async () => {
  const pool = new Pool(new Machine());
  const files = { 'check.sh': '[ "$HOST" != attic ] || { echo "<b>cargo</b>: not found"; exit 127; }\n' };
  const agent = '[ $TASK = one ] || hold $TASK; work; tick; bill 0.4';
  const project = pool.project({ tasks: ['one', 'two', 'three'], files, agent, name: 'shop' });
  const [, host] = await Promise.all([pool.host('attic'), pool.host('desk')]);
  const running = project.start('build', '--parallel', '2', '--agent-output', 'claude');
  await project.held('two');
  const { workflowId, run } = await project.status();

  const visitor = await Visitor.of(pool.home, PHONE);
  await visitor.go(pageLinks.run(workflowId, run));
  for (const text of [`on ${host.name}`, '1 of 1 busy', 'left out', '<b>cargo</b>: not found'])
    await visitor.sees(text);
  await visitor.audit('pool');
  for (const task of ['two', 'three']) project.release(task);
  expect(await running).toMatchObject({ exitCode: 0 });
  await visitor.sees(`built on ${host.name}`);
  await visitor.go(pageLinks.usage());
  await visitor.sees('By host of a pool');
  await visitor.sees(`shop: one on ${host.name}`);
  await visitor.audit('pool-usage');
});
