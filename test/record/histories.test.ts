// Saves what this version leaves behind, for later versions to open: `RELEASE=name npm run record`.
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from '@jest/globals';
import { GitHub, machineWith } from '../forge/services/github/index.js';
import { Pool } from '../support/pool.js';
import { planOf, Project } from '../support/project.js';
import { until, write } from '../support/scratch.js';
import { teammateOf } from '../support/team.js';

const target = join('test/histories', process.env.RELEASE ?? '');
const machine = machineWith('current', { RALPH_AGENT_OUTPUT: 'claude', RALPH_NOTIFY_CMD: 'true' });
write(machine.home, { host: 'laptop\n' });
const done = 'work; tick; bill 0.1';

async function troubledBuild() {
  const agent = `[ $CALL != 1 ] || fail "Claude AI usage limit reached|9999999999"; [ $TASK != two ] || touch broken; ${done}`;
  const project = new Project(machine, { tasks: ['one', 'two', 'three'], agent });
  const ending = project.start('build', '--max-attempts=2', '--cooldown=50ms');
  await project.status(({ state }) => state === 'waiting');
  for (const args of [['pause'], ['steer', 'Be brief.'], ['set', 'max-cost=5'], ['resume']]) await project.cli(args);
  return ending;
}

async function pipeline() {
  const agent = `case $RALPH_PHASE-$RALPH_ROLE-$CALL in
    specs-work-1) bill 0.1 "What is it for?" ;;
    specs-*) bill 0.1 '[[FILE: a.md]]\\nA spec\\n[[END FILE]]' ;;
    plan-*) echo '${planOf('one', 'two')}' >"$RALPH_TASK_FILE"; bill 0.1 ;;
    *-review-*) bill 0.1 "<review>pass</review>" ;;
    *) ${done} ;;
  esac`;
  const project = new Project(machine, { agent });
  const ending = project.start('all', '--parallel=2', '--review', '--yes');
  await project.status(({ question }) => question);
  await project.cli(['answer', 'Notes.']);
  await project.status(({ approval }) => approval);
  await project.cli(['approve']);
  return ending;
}

async function longAndStopped() {
  const project = new Project(machine, { agent: 'echo $CALL >churn; [ $CALL != 60 ] || hold a; bill 0' });
  const ending = project.start('--prompt', 'Go on.', '--max-iterations=0');
  await project.held('a');
  await project.cli(['stop', '--now']);
  return ending;
}

async function scheduled() {
  const project = new Project(machine, { tasks: ['one'], agent: done });
  await project.cli(['schedule', 'create', 'nightly', '--at', '04:00', '--timezone', 'UTC']);
  await project.cli(['schedule', 'trigger', 'nightly']);
  await until(() => project.commits().length === 1);
  return project.json('watch');
}

async function fromIssues() {
  const github = new GitHub();
  const agent = `case $TASK in Fix*) rm red ;; *) touch red ;; esac; tick; bill 0.1`;
  const project = github.project(machine, { tasks: ['one'], agent });
  github.addIssue('Apples');
  github.checks.ci = (commit) => (github.repositories.read(commit, 'red') === null ? null : 'FAIL: too red');
  return project.json('issues', '--label', 'ralph', '--merge', '--once');
}

async function fromRequests() {
  const agent = `if grep -q Green "$PROMPT"; then ${done}; else bill 0.1 '<needs-human>Which?</needs-human>'; fi`;
  const project = new Project(machine, { tasks: ['one'], agent });
  await project.cli(['add', 'Pick a colour']);
  await project.cli(['add', 'Paint it Green', '--after', 'pick-colour']);
  await project.cli(['watch', 'pick-colour']);
  await project.cli(['answer', 'pick-colour', 'Green']);
  return project.json('watch', 'paint-green');
}

/** One host falls silent and is given up, and the other is stopped in a call. */
async function onPool() {
  const pool = new Pool(machine);
  const agent = `[ $HOST != lost ] || hold lost; [ $TASK != two ] || hold two; ${done}`;
  const project = pool.project({ name: 'pooled', tasks: ['one', 'two'], agent, env: { RALPH_POOL_GRACE: '20s' } });
  const lost = await pool.host('lost');
  const ending = project.start('build');
  await project.held('lost');
  lost.signal('SIGSTOP');
  const other = await pool.host('other');
  await project.held('two');
  await project.cli(['stop', '--now']);
  await ending;
  lost.signal('SIGCONT');
  await Promise.all([lost.drain(), other.drain()]);
  return ending;
}

/** Keeps the records and drops the folders that they were made in. */
function saveCheckout(loop: string): void {
  const dir = join(target, 'home/checkouts', loop);
  cpSync(join(machine.home, 'checkouts', loop), dir, {
    recursive: true,
    // A lock is a link whose target names its holder, and is no path.
    verbatimSymlinks: true,
    filter: (path) => !/\.pid$|uptime$|stdin$/.test(path),
  });
  for (const name of readdirSync(dir, { recursive: true, encoding: 'utf8' }).filter((each) => each.endsWith('.json'))) {
    const text = readFileSync(join(dir, name), 'utf8').replace(
      /\/[\w/]*ralph-(?:test-\w+\/d|shared)-\w+/g,
      '/home/user',
    );
    writeFileSync(join(dir, name), text.replaceAll(machine.env.RALPH_TEMPORAL_BIN, 'temporal'));
  }
}

test('each kind of workflow and a run folder are saved', async () => {
  expect(existsSync(target) && 'Set RELEASE to the name of a new folder.').toBe(false);
  const ends = [await troubledBuild(), await pipeline(), await longAndStopped(), await scheduled(), await fromIssues()];
  expect(ends.map(({ outcome }) => outcome)).toEqual(['needs-human', 'complete', 'stopped', 'complete', 'complete']);

  const request = await fromRequests();
  expect(request.outcome).toBe('complete');

  const pooled = await onPool();
  expect(pooled.outcome).toBe('stopped');

  const teammate = await teammateOf(machine, 'ana', 'decide');
  await teammate.json(['answer', '--loop', ends[0].workflowId, '--task', 'two', 'Try again.']);

  mkdirSync(target, { recursive: true });
  const listed = await until(async () => {
    const found = JSON.parse((await machine.temporal('workflow', 'list', '--output', 'json')).stdout);
    return found.every(({ closeTime }) => closeTime) && found;
  });
  for (const [index, { execution, type }] of listed.reverse().entries()) {
    const ids = ['--workflow-id', execution.workflowId, '--run-id', execution.runId];
    const history = JSON.parse((await machine.temporal('workflow', 'show', ...ids, '--output', 'json')).stdout);
    const text = JSON.stringify({ workflowId: execution.workflowId, history }, (key, value) =>
      key === 'identity' ? 'laptop' : key === 'stackTrace' ? '' : value,
    );
    writeFileSync(join(target, `${index + 1}-${type.name}.json.gz`), gzipSync(text));
  }
  saveCheckout(ends[0].workflowId);
  saveCheckout(request.workflowId);
  saveCheckout(pooled.workflowId);
});
