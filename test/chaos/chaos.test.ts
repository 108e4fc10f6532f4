// Builds a plan again and again under random faults. CHAOS_FAULTS sets how many in all, and CHAOS_SEED which.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import { Machine } from '../support/machine.js';
import type { Project } from '../support/project.js';
import { until } from '../support/scratch.js';
import { canFillDisk, cutPower, fillDisk, mountSmallDisk } from './disk.js';
import { faultsFrom, strike, type Fault } from './faults.js';
import { DECISIONS, DEEDS, Person } from './person.js';
import {
  CALL_USD,
  endings,
  failingCommits,
  makeSubject,
  NEEDED_FILE,
  recorded,
  resultIn,
  TASKS,
  timesUndone,
} from './subject.js';

const FAULTS = Math.ceil(Number(process.env.CHAOS_FAULTS ?? 8) / 4);
const SEED = Number(process.env.CHAOS_SEED ?? 1);
const machine = new Machine();
if (canFillDisk) mountSmallDisk(machine);

const OF_THE_MACHINE: Fault['other'][] = [null, null, null, null, 'power', canFillDisk ? 'disk' : null];

function inflict(fault: Fault, person: Person): Promise<boolean> {
  if (fault.other === 'disk') return fillDisk(machine);
  if (fault.other === 'power') return cutPower(machine);
  return fault.other ? person.do(fault.other) : strike(machine, fault);
}

/** Runs the loop to its end under at most `most` faults, and returns those that struck. */
async function runUnder(person: Person, flags: string[], faults: Iterator<Fault>, most: number): Promise<Fault[]> {
  const { project } = person;
  // After a switch of branch the run ends for a person, who switches back and starts again.
  const isFinal = ({ outcome, reason }) =>
    outcome !== 'needs-human' || !(/Switch back|in progress/.test(reason) || reason.includes(NEEDED_FILE));
  const hasEnded = () => endings(project).some(isFinal);
  // A person whose terminal died types the same command again.
  const starting = (async () => {
    while (!hasEnded()) {
      if (endings(project).at(-1)?.reason.includes(NEEDED_FILE)) await person.do('accept');
      await person.whenIdle();
      if (!hasEnded()) await project.start('build', ...flags).catch(() => {});
    }
  })();
  const struck: Fault[] = [];
  while (struck.length < most && !hasEnded()) {
    const fault = faults.next().value;
    const seen = recorded(project, 'phases').length;
    await until(() => fault.phase === 'any' || hasEnded() || recorded(project, 'phases').includes(fault.phase, seen));
    await sleep(fault.delayMs);
    if (!hasEnded() && (await inflict(fault, person))) struck.push(fault);
  }
  await starting;
  await person.whenIdle();
  await project.cli(['watch']);
  // A task may have been undone as the last run ended, or while it built only the accepted one.
  if (struck.some(({ other }) => other === 'undo' || other?.startsWith('land'))) await project.start('build', ...flags);
  return struck;
}

function expectPromisesKept(project: Project, struck: Fault[], lanes: number): void {
  const ends = endings(project);
  expect(`${ends.at(-1).outcome}: ${ends.at(-1).reason}`).toMatch(/^complete/);
  expect(recorded(project, 'overlaps')).toEqual([]);
  expect(machine.processes(/RALPH_CALL=/)).toEqual([]);
  expect(failingCommits(project)).toEqual([]);

  const finished = recorded(project, 'finished');
  const count = (test: (fault: Fault) => unknown) => struck.filter(test).length;
  const cuts = count(({ other }) => other === 'power' || other === 'disk');
  const killings = cuts + count(({ other, victim, freezeMs }) => !other && victim === 'all' && freezeMs === 0);
  const timesPaid = (call: string) => finished.filter((each) => each === call).length;
  expect(finished.filter((call) => timesPaid(call) > 1 + timesUndone(project, call.split(' ')[0]))).toEqual([]);
  expect(project.calls().length - finished.length).toBeLessThanOrEqual(killings * lanes);

  // The counts differ only for an agent that was killed as it printed its usage, or whose output never reached the disk.
  const rows = project.ledger(ends[0].workflowId);
  const paid = Math.round(rows.reduce((sum, { costUsd }) => sum + costUsd, 0) / CALL_USD);
  expect(paid).toBeGreaterThanOrEqual(recorded(project, 'billed').length - cuts * lanes);
  expect(paid).toBeLessThanOrEqual(recorded(project, 'may-have-billed').length);
  expect(ends.reduce((sum, { costUsd }) => sum + costUsd, 0)).toBeCloseTo(paid * CALL_USD);
}

const describeFault = ({ other, victim, freezeMs, phase }: Fault): string =>
  `${other ?? `${freezeMs ? 'freeze' : 'kill'} ${victim}`} (${phase})`;

test.each([
  [1, 'alone'],
  [3, 'alone'],
  [1, 'with a person'],
  [3, 'with a person'],
])(
  `${FAULTS} faults from seed ${SEED} break no promise with --parallel %i, %s`,
  async (lanes, company) => {
    const flags = ['--parallel', String(lanes)];
    const isAlone = company === 'alone';
    const undisturbed = isAlone && makeSubject(machine);
    if (undisturbed) expect(await undisturbed.start('build', ...flags)).toMatchObject({ evidence: { proven: 8 } });
    const others = isAlone
      ? OF_THE_MACHINE
      : [...OF_THE_MACHINE, ...OF_THE_MACHINE, ...DEEDS, ...DEEDS, ...DECISIONS, ...DECISIONS];
    const faults = faultsFrom(SEED * 100_000 + lanes * 10_000 + (isAlone ? 0 : 5000), others);

    for (let count = 0; count < FAULTS;) {
      const project = makeSubject(machine, !isAlone);
      const person = new Person(project);
      const struck = await runUnder(person, flags, faults, FAULTS - count);
      count += struck.length;
      process.stderr.write(`parallel ${lanes}, ${count} of ${FAULTS}: ${struck.map(describeFault).join(', ')}\n`);
      expectPromisesKept(project, struck, lanes);
      expect(person.losses()).toEqual([]);
      expect(TASKS.map((task) => project.git('show', `main:${task}.txt`))).toEqual(TASKS);
      if (undisturbed) expect(resultIn(project, lanes === 1)).toEqual(resultIn(undisturbed, lanes === 1));
    }
  },
  180_000 + FAULTS * 30_000,
);
