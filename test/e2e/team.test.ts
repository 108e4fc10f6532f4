// The morning's commands from other homes, which have only the cluster's address and a key.
import { beforeAll, expect, test } from '@jest/globals';
import { unseal } from '../../src/host/seal.js';
import { deleteQueries } from '../../src/worker/old-workflows.js';
import { clientOf } from '../support/cluster.js';
import { Machine } from '../support/machine.js';
import { Project } from '../support/project.js';
import { until } from '../support/scratch.js';
import { teammateOf } from '../support/team.js';

const laptop = new Machine();
/** Its transcript and its diff each take several pages. */
const agent = `case $TASK in
  sizes) if grep -q 'Use 1024' "$PROMPT"; then work; tick; else ASKED='<needs-human>1000 or 1024?</needs-human>'; fi; bill 1 "$ASKED" ;;
  long) seq -f 'SAID %g 🙂' 30000; seq -f 'WRITTEN %g' 30000 >long.txt; tick; bill 1 ;;
  *) work; tick; bill 1 ;;
esac`;
const shop = new Project(laptop, { tasks: ['T1: sizes', 'T2: long', 'T3: banner'], agent, name: 'shop' });
let [ana, vic]: Machine[] = [];
let loop: string;

beforeAll(async () => {
  loop = (await shop.run('build', '--agent-output', 'claude', '--max-cost', '4')).workflowId;
  [ana, vic] = [await teammateOf(laptop, 'ana', 'decide'), await teammateOf(laptop, 'vic', 'view')];
});

test.each([
  ['report', 'shop'],
  ['logs', 'shop'],
  ['diff', 'T2', '--loop', 'shop'],
])('%s gives a viewer what it gives the owner', async (...args) => {
  const [there, here] = await Promise.all([vic.cli([...args, '--json']), laptop.cli([...args, '--json'])]);
  // A command for another machine has the project's whole name.
  const asForTheOwner = there.stdout.replaceAll(`--loop ${loop}`, '--loop shop');
  expect([there.exitCode, there.stdout.length > 1000, asForTheOwner === here.stdout]).toEqual([0, true, true]);
});

test("the inbox and usage have the other machine's projects, and an item's id leads to its diff", async () => {
  const { items, machines } = await vic.json(['inbox']);
  expect(items.map(({ kind }: { kind: string }) => kind)).toEqual(['question', 'landed', 'landed']);
  expect(items[0].command).toBe(`ralph-client answer --loop ${loop} --task T1 TEXT`);
  expect(machines).toMatchObject([{ isThis: true }, { name: loop.split('@')[1], state: 'on', role: 'view' }]);
  expect((await vic.cli(['diff', items[2].id])).stdout).toMatch(/T3: banner[^]*\+\+\+ b\/banner.txt\n@@.*\n\+banner/);
  expect(await vic.json(['usage'])).toMatchObject({ costUsd: 3, projects: [{ project: 'shop', calls: 3 }] });
});

test('without a key that fits, the inbox says so, and not that nothing needs you', async () => {
  for (const RALPH_KEY of ['', 'wrong'])
    expect((await vic.cli(['inbox'], { env: { RALPH_KEY } })).stdout).toMatch(
      /^Not every machine has answered.*\n! The projects of .*RALPH_KEY/,
    );
  expect((await vic.json(['inbox'], { env: { RALPH_KEY: `wrong, ${vic.env.RALPH_KEY}` } })).items).toHaveLength(3);
});

test.each([
  ['vic', ['undo', 'T3'], /needs the role decide, and vic has the role view/],
  ['vic', ['answer', '--task', 'T1', 'Yes'], /needs the role decide/],
  ['ana', ['undo', 'T3', '--validate', 'touch unwanted'], /--validate needs the machine's own key/],
  ['ana', ['retry', 'T1', '--max-cost', '100'], /--max-cost needs the machine's own key/],
  ['ana', ['set', 'max-cost=100'], /needs the machine's own key, and ana has the role decide/],
  ['ana', ['start', 'build', '--agent-cmd', 'touch unwanted'], /needs the machine's own key/],
  ['ana', ['land', 'main'], /only the machine's owner can land/],
])('%s is refused %j', async (who, args, message) => {
  const refused = await { ana, vic }[who]!.cli([...args, '--loop', loop]);
  expect(refused).toMatchObject({ exitCode: 1, stderr: expect.stringMatching(message) });
  expect([shop.calls().length, shop.commits().length, shop.read('unwanted')]).toEqual([3, 2, null]);
});

test('a person answers, retries and undoes by name, within the budget of the last run', async () => {
  await ana.json(['answer', '--loop', 'shop', '--task', 'T1', 'Use 1024']);
  expect(await ana.json(['retry', 'T1', '--loop', 'shop'])).toMatchObject({
    outcome: 'complete',
    costUsd: 4,
    maxCostUsd: 4,
  });
  expect(await ana.json(['undo', 'T3', 'Too loud.', '--loop', 'shop'])).toMatchObject({
    reopened: true,
    checks: [{ passed: true }],
  });
  expect((await ana.cli(['retry', 'T3', '--loop', 'shop'])).stderr).toContain('has spent $4.00 of its $4.00');
  expect((await shop.cli(['tasks'])).stdout).toMatch(
    /ana answered: Use 1024\n\s*ana retried it[^]*ana undid it: Too loud\./,
  );
  expect(shop.git('log', '-1', '--format=%(trailers:key=Ralph-Decided-By,valueonly)').trim()).toBe('ana');
});

test("the machine's own key still gives flags, and a branch lands from elsewhere", async () => {
  const env = { RALPH_KEY: (await laptop.json(['runtime', 'key'])).key };
  expect(await ana.json(['retry', 'T3', '--worktree', '--loop', 'shop'], { env })).toMatchObject({
    outcome: 'complete',
    costUsd: 1,
  });
  expect(await ana.json(['land', '--loop', 'shop'])).toMatchObject({ landed: true, tasks: [{ id: 'T3' }] });
  expect(shop.read('banner.txt')).toBe('banner\n');
});

test('history says who asked for each action, holds no transcript or diff, and a copy from it does nothing', async () => {
  const client = await clientOf(laptop);
  const decoded = (history: unknown) =>
    JSON.stringify(history).replace(/"data":"([^"]*)"/g, (_, data: string) => Buffer.from(data, 'base64').toString());
  const histories = new Map<string, string>();
  for await (const { workflowId, runId } of client.workflow.list()) {
    // An old query's workflow may be deleted at any moment.
    const history = await client.workflow
      .getHandle(workflowId, runId)
      .fetchHistory()
      .catch(() => null);
    histories.set(`${workflowId} ${runId}`, decoded(history));
  }
  expect([...histories.values()].join()).not.toMatch(/SAID 1500 |WRITTEN|Too loud|Use 1024/);

  const action = [...histories.values()].find((text) => text.includes('"by":"ana","askedTo":"land"'))!;
  const copy = JSON.parse(/\{"sealed":\[[^\]]*\]\}/.exec(action)![0]);
  const options = { workflowId: 'copy', taskQueue: `ralph-${loop.split('@')[1]}`, args: [copy] };
  const { sealed } = await client.workflow.execute('ralphRequest', options);
  expect(unseal<{ text: string }>(ana.env.RALPH_KEY, sealed).text).toContain('was sent before');
});

test('the workflows of queries are deleted, and those of actions stay', async () => {
  const client = await clientOf(laptop);
  const countOf = async (kind: string) => (await client.workflow.count(`WorkflowId STARTS_WITH '${kind}@'`)).count;
  const asked: string[] = [];
  // The server carries a deletion out some time later, so what counts here is what it is asked.
  const workflowService = {
    deleteWorkflowExecution: async ({ workflowExecution }) => asked.push(workflowExecution.workflowId),
  };
  await until(async () => (await countOf('query')) > 10 && (await countOf('action')) > 0);
  await deleteQueries(
    { workflow: client.workflow, options: client.options, workflowService } as never,
    loop.split('@')[1]!,
    new Date(),
  );
  expect([asked.length > 0, asked.filter((id) => !id.startsWith('query@'))]).toEqual([true, []]);
});

test('a key that is removed stops working', async () => {
  expect(await laptop.json(['access', 'remove', 'vic'])).toEqual({ removed: 'vic' });
  expect((await vic.cli(['report', loop])).stderr).toContain('knows none of your keys');
  expect((await laptop.json(['access', 'list'])).people).toEqual([
    { name: 'ana', role: 'decide', addedAt: expect.any(String) },
  ]);
});

test('a machine that is off is shown as off, and a decision sent to it is not made when it is back', async () => {
  const { workerPid } = await laptop.runtime();
  const head = shop.git('rev-parse', 'HEAD');
  process.kill(workerPid, 'SIGSTOP');
  try {
    const [inbox, undo] = await Promise.all([ana.cli(['inbox']), ana.cli(['undo', 'T3', '--loop', loop])]);
    expect(inbox.stdout).toMatch(/^Not every machine has answered.*\n! .* is off/);
    expect(undo).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('is off') });
  } finally {
    process.kill(workerPid, 'SIGCONT');
  }
  await until(async () => (await ana.json(['inbox'])).items.length > 0);
  expect(shop.git('rev-parse', 'HEAD')).toBe(head);
});
