// Builds a plan on a pool again and again under random faults. CHAOS_FAULTS sets how many in all, and CHAOS_SEED which.
import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from '@jest/globals';
import fc from 'fast-check';
import { readText } from '../../src/host/files.js';
import { Machine } from '../support/machine.js';
import { testIf } from '../support/needs.js';
import { canMakeNetworks, Network } from '../support/network.js';
import { Pool, type Host, type PoolProject } from '../support/pool.js';
import { CHECK, planOf } from '../support/project.js';
import { until } from '../support/scratch.js';
import { strike } from './faults.js';
import { endings, failingCommits, recorded } from './subject.js';

const FAULTS = Number(process.env.CHAOS_FAULTS ?? 4);
const SEED = Number(process.env.CHAOS_SEED ?? 1);
const LANES = 3;
const TASKS_PER_PLAN = Math.min(12, FAULTS);
const [STEP_USD, STEPS] = [0.1, 4];
const CALL_USD = STEP_USD * STEPS;

// Every fourth task is wrong at first. Each call notes what it spends, and so knows better than the ledger.
const AGENT = `
exec 9>"$CONTROL/lock-$(pwd | cksum)"
try_lock 9 || echo "$TASK" >>"$CONTROL/overlaps"
for step in $(seq ${STEPS}); do echo $CALL >>"$CONTROL/spent"; spend ${STEP_USD * 1e6}; sleep 0.5; done
echo "$CALL" >>"$TASK.txt"
if [ $((\${TASK#task} % 4)) = 3 ] && ! grep -q "expected 4" "$PROMPT"; then touch broken; else rm -f broken; fi
tick; bill ${CALL_USD}`;

const KINDS = [
  'kill worker',
  'kill host',
  'freeze host',
  'cut link',
  'lose remote',
  'kill server',
  'kill home',
] as const;

/** The longest outlasts the heartbeat timeout and the grace period, so that the host is given up. */
const fault = fc.record({
  kind: fc.constantFrom(...KINDS, 'freeze host', 'cut link'),
  host: fc.nat(LANES - 1),
  afterMs: fc.nat(3000),
  lastsMs: fc.constantFrom(300, 1000, 3000, 3000, 12_000, 26_000),
});
type Fault = typeof fault extends fc.Arbitrary<infer T> ? T : never;

class Storm {
  readonly struck: string[] = [];
  /** What was said by each host's worker that ended by itself. */
  readonly crashes: string[] = [];
  /** What is suffering a fault now. Faults on different things overlap. */
  private readonly suffering = new Map<unknown, Promise<unknown>>();

  constructor(
    private readonly project: PoolProject,
    private readonly network: Network,
    private readonly hosts: Host[],
  ) {}

  async next(): Promise<void> {
    const [drawn] = fc.sample(fault, { seed: SEED * 100_000 + this.struck.length, numRuns: 1, unbiased: true });
    const victim = /host|link|worker/.test(drawn.kind)
      ? this.hosts[drawn.host]
      : drawn.kind === 'lose remote' || 'home';
    await this.suffering.get(victim);
    await sleep(drawn.afterMs);
    this.struck.push(drawn.kind);
    this.suffering.set(victim, this.inflict(drawn));
  }

  async calm(): Promise<void> {
    await Promise.all(this.suffering.values());
  }

  private async inflict({ kind, host: number, lastsMs }: Fault): Promise<unknown> {
    const { project, network } = this;
    const [host, away] = [this.hosts[number], `${project.remote}.away`];
    if (host.worker.exitCode !== null) this.crashes.push(host.said());
    const during = async (begin: () => unknown, end: () => unknown, ms = lastsMs) => {
      await begin();
      await sleep(ms);
      await end();
    };
    const revive = () => host.worker.then(() => until(() => host.start().catch(() => null)));
    if (kind === 'kill worker') return during(() => host.killWorker(), revive, lastsMs / 4);
    if (kind === 'kill host') return during(() => host.signal('SIGKILL'), revive);
    if (kind === 'freeze host')
      return during(
        () => host.signal('SIGSTOP'),
        () => host.signal('SIGCONT'),
      );
    if (kind === 'cut link')
      return during(
        () => network.cut(host),
        () => network.mend(host),
      );
    if (kind === 'lose remote')
      return during(
        () => renameSync(project.remote, away),
        () => renameSync(away, project.remote),
        lastsMs / 2,
      );
    await strike(project.machine, { victim: kind === 'kill server' ? 'server' : 'worker', freezeMs: 0 });
    return sleep(2000);
  }
}

function expectPromisesKept(project: PoolProject, tasks: string[], capUsd: number, spentBefore: number): void {
  const ended = endings(project).at(-1);
  expect(`${ended.outcome}: ${ended.reason}`).toMatch(/^(complete|limit: Spent)/);
  expect(recorded(project, 'overlaps')).toEqual([]);
  const landings = tasks.map((task) =>
    project.git('log', '--format=%h', '--', `${task}.txt`).split('\n').filter(Boolean),
  );
  expect(landings.filter((commits) => commits.length > 1)).toEqual([]);
  expect(landings.flat()).toHaveLength(ended.tasks.done);

  // The manual's bound: each lane may finish one answer of the model. Here a killed worker leaves a call unwatched to its end.
  const spentUsd = (recorded(project, 'spent').length - spentBefore) * STEP_USD;
  expect(spentUsd).toBeLessThanOrEqual(capUsd + LANES * CALL_USD);
  // An agent that is killed between noting a step and printing it is ahead of the ledger by that step.
  const rows = project.ledger(ended.workflowId).filter(({ run }) => run === ended.run);
  const cuts = rows.filter(({ cut }) => cut).length;
  expect(ended.costUsd + cuts * STEP_USD + 1e-6).toBeGreaterThanOrEqual(spentUsd);
  const lost = rows.filter(({ cut }) => cut === 'lost').length;
  const figures = `$${spentUsd.toFixed(2)} spent, $${ended.costUsd.toFixed(2)} counted, cap $${capUsd.toFixed(2)}`;
  process.stderr.write(`${ended.outcome}, ${ended.tasks.done} tasks, ${rows.length} calls, ${lost} lost, ${figures}\n`);
}

testIf(canMakeNetworks(), 'network and mount namespaces')(
  `${FAULTS} faults from seed ${SEED} break no promise of a pool`,
  async () => {
    const pool = new Pool(new Machine());
    const files = { 'check.sh': `[ "$AT_ONCE" ] || sleep 0.3\n${CHECK}` };
    const env = { RALPH_AGENT_OUTPUT: 'claude', RALPH_POOL_GRACE: '20s' };
    const project = pool.project({ tasks: [], files, agent: AGENT, env });
    const { network, hosts } = await Network.open(pool, project, ['a', 'b', 'c']);
    const storm = new Storm(project, network, hosts);

    for (let round = 0; storm.struck.length < FAULTS; round++) {
      const tasks = Array.from({ length: TASKS_PER_PLAN }, (_, index) => `task${round * TASKS_PER_PLAN + index}`);
      project.write({ 'PLAN.md': planOf(...tasks) });
      project.git('commit', '--all', '--message', `Plan ${round}`);
      // Every other plan costs more than its cap allows.
      const capUsd = tasks.length * CALL_USD * (round % 2 ? 0.75 : 4);
      const spentBefore = recorded(project, 'spent').length;
      const started = await project.start(
        'build',
        '--detach',
        '--parallel',
        String(LANES),
        '--max-cost',
        capUsd.toFixed(2),
      );
      expect(started.exitCode).toBe(0);
      const hasEnded = () => endings(project).length > round;
      while (!hasEnded() && storm.struck.length < FAULTS) await storm.next();
      await storm.calm();
      await until(hasEnded);
      await until(() => hosts.every(({ machine }) => machine.processes(/RALPH_CALL=/).length === 0));
      process.stderr.write(`${storm.struck.length} of ${FAULTS} faults: `);
      expectPromisesKept(project, tasks, capUsd, spentBefore);
    }

    // A run that ends while the remote is away leaves its refs to the next, as does a host that is late.
    await Promise.all(hosts.map((host) => host.drain()));
    project.write({ 'PLAN.md': '- [x] nothing more\n' });
    project.git('commit', '--all', '--message', 'Done');
    expect(await project.start('build')).toMatchObject({ outcome: 'complete' });
    expect(project.remoteRefs()).toEqual([]);
    expect(failingCommits(project)).toEqual([]);
    // The runtime restarts a worker that has crashed, which would hide it.
    expect(readText(join(pool.home.home, 'runtime/worker.log'))).not.toMatch(/ended with status 1\n|Nondeterminism/);
    expect(storm.crashes).toEqual([]);
    const counts = KINDS.map((kind) => `${storm.struck.filter((each) => each === kind).length} ${kind}`);
    process.stderr.write(`${counts.join(', ')}\n`);
  },
  600_000 + FAULTS * 30_000,
);
