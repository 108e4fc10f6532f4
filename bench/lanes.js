// Lanes with real checks: each measure builds the same plan with --parallel 1 and with more, and compares the trees.
import { makeProject, median, run, runtime, timeMs } from './rig.js';

const seconds = (ms) => `${(ms / 1000).toFixed(1)} s`;

/** The progress file lists the tasks in the order in which they landed. */
const TREE = 'git ls-tree -r HEAD | grep -v progress.txt; sort progress.txt';

async function sooner(lanes, options) {
  await runtime();
  const [one, many] = [await makeProject(options), await makeProject(options)];
  const [oneMs, manyMs] = [await timeMs(one.start), await timeMs(() => many.start('--parallel', String(lanes)))];
  const [a, b] = await Promise.all([one, many].map(({ dir }) => run('sh', ['-c', TREE], dir)));
  if (a.stdout !== b.stdout) throw new Error('The two runs left different trees.');
  return `${(oneMs / manyMs).toFixed(2)} times sooner (${seconds(manyMs)} against ${seconds(oneMs)})`;
}

export async function* parallel() {
  yield ['16 tasks of 5 s in 4 lanes', await sooner(4, { tasks: 16, work: 'sleep 5' }), '3.5 times'];
}

export async function* instant() {
  yield ['32 tasks of 5 s in 8 lanes, instant check', await sooner(8, { tasks: 32, work: 'sleep 5' }), '7 times'];
}

export async function* queue() {
  yield ['The same with a 3 s check', await sooner(8, { tasks: 32, work: 'sleep 5', check: 'sleep 3' }), '7 times'];
}

export async function* failing() {
  const work = `sleep 5; rm -f broken
    if [ $((\${RALPH_TASK_TITLE#task} % 8)) = 3 ] && mkdir "$NOTES/$RALPH_TASK_TITLE" 2>/dev/null; then touch broken; fi`;
  const options = { tasks: 32, work, check: 'sleep 3; [ ! -e broken ]' };
  yield ['The same, one task in eight failing once', await sooner(8, options), '4.5 times'];
}

export async function* busy() {
  const spin = "awk 'BEGIN { for (i = 0; i < 2e7; i++) x += i }'";
  const check = `for core in $(seq $(nproc)); do ${spin} & done; wait`;
  yield [
    '16 tasks of 5 s in 8 lanes, a check that fills the cores',
    await sooner(8, { tasks: 16, work: 'sleep 5', check }),
    'none',
  ];
}

export async function* uneven() {
  await runtime();
  // The chain of four stands last in the plan, behind twelve tasks that depend on nothing.
  const lengths = [4, 8, 12, 4, 8, 12, 4, 8, 12, 4, 8, 12, 10, 10, 10, 10];
  const line = (index) => `T${index + 1}: task${index}${index > 12 ? ` (depends on T${index})` : ''}`;
  const work = `sleep $(echo ${lengths.join(' ')} | cut -d' ' -f$((\${RALPH_TASK_TITLE#task} + 1)))`;
  const project = await makeProject({ tasks: lengths.length, line, work });
  const boundMs = 1000 * Math.max(40, lengths.reduce((sum, each) => sum + each) / 4);
  const tookMs = await timeMs(() => project.start('--parallel', '4'));
  yield [
    'Uneven tasks with dependencies in 4 lanes',
    `${(tookMs / boundMs).toFixed(2)} times the bound (${seconds(tookMs)})`,
    '1.25 times',
  ];
}

/** The median time from one agent call to the next. */
async function gapMs(options, ...flags) {
  const project = await makeProject(options);
  await project.start(...flags);
  const times = project.callTimes();
  return median(times.slice(1).map((time, index) => time - times[index]));
}

const CHANGE_A_TEST = 'mkdir -p tests; echo "test -e $RALPH_TASK_TITLE" >>tests/all';
const RUN_THE_TESTS = '[ ! -e tests/all ] || sh -e tests/all';
const ADD_A_NODE_TEST = `mkdir -p test; echo 'setTimeout(() => {}, 3000)' >test/slow.js
echo "require('node:test')('$RALPH_TASK_TITLE', () => require('assert')(require('fs').existsSync('$RALPH_TASK_TITLE')))" >test/$RALPH_TASK_TITLE.js`;

export async function* evidence() {
  await runtime();
  const withTest = await gapMs({ tasks: 20, work: CHANGE_A_TEST, check: RUN_THE_TESTS });
  const addedMs = withTest - (await gapMs({ tasks: 20 }));
  yield ['Added for a task that changes a test, with an instant check', `${Math.round(addedMs)} ms`, 'none'];
}

export async function* gate() {
  await runtime();
  const tookMs = await gapMs({ tasks: 10, work: CHANGE_A_TEST, check: `sleep 3; ${RUN_THE_TESTS}` });
  yield [
    'Such an iteration, against one check that sleeps for 3 s',
    `${(tookMs / 3000).toFixed(2)} times`,
    '1.3 times',
  ];
  const narrowedMs = await gapMs({ tasks: 10, work: ADD_A_NODE_TEST }, '--validate', 'node --test');
  yield [
    'One that adds a test, under node:test with an old test of 3 s',
    `${(narrowedMs / 3000).toFixed(2)} times`,
    '1.3 times',
  ];
}
