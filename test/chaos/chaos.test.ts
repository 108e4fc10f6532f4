// Builds a plan again and again under random faults. CHAOS_FAULTS sets how many in all, and CHAOS_SEED which.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import { Machine } from '../support/machine.js';
import type { Project } from '../support/project.js';
import { until } from '../support/scratch.js';
import { faultsFrom, strike, type Fault } from './faults.js';
import { CALL_USD, endings, makeSubject, recorded, resultIn } from './subject.js';

const FAULTS = Number(process.env.CHAOS_FAULTS ?? 16) / 2;
const SEED = Number(process.env.CHAOS_SEED ?? 1);
const machine = new Machine();

/** Runs the loop to its end under at most `most` faults, and returns those that struck. */
async function runUnder(project: Project, flags: string[], faults: Iterator<Fault>, most: number): Promise<Fault[]> {
  const hasEnded = () => endings(project).length > 0;
  // A person whose terminal died types the same command again.
  const person = (async () => {
    while (!hasEnded()) await project.start('build', ...flags).catch(() => {});
  })();
  const struck: Fault[] = [];
  while (struck.length < most && !hasEnded()) {
    const fault = faults.next().value;
    const seen = recorded(project, 'phases').length;
    await until(() => fault.phase === 'any' || hasEnded() || recorded(project, 'phases').includes(fault.phase, seen));
    await sleep(fault.delayMs);
    if (!hasEnded() && (await strike(machine, fault))) struck.push(fault);
  }
  await person;
  await project.cli(['watch']);
  return struck;
}

function expectPromisesKept(project: Project, struck: Fault[], lanes: number): void {
  const ends = endings(project);
  expect(ends.filter(({ outcome }) => outcome !== 'complete')).toEqual([]);
  expect(recorded(project, 'overlaps')).toEqual([]);
  expect(machine.processes(/RALPH_CALL=/)).toEqual([]);

  const finished = recorded(project, 'finished');
  const killings = struck.filter(({ victim, freezeMs }) => victim === 'all' && freezeMs === 0).length;
  expect(finished).toEqual([...new Set(finished)]);
  expect(project.calls().length - finished.length).toBeLessThanOrEqual(killings * lanes);

  // The two counts differ only for an agent that was killed in the instant in which it printed its usage.
  const rows = project.ledger(ends[0].workflowId);
  const paid = Math.round(rows.reduce((sum, { costUsd }) => sum + costUsd, 0) / CALL_USD);
  expect(paid).toBeGreaterThanOrEqual(recorded(project, 'billed').length);
  expect(paid).toBeLessThanOrEqual(recorded(project, 'may-have-billed').length);
  expect(ends[0].costUsd).toBeCloseTo(paid * CALL_USD);
}

test.each([1, 3])(
  `${FAULTS} faults from seed ${SEED} break no promise with --parallel %i`,
  async (lanes) => {
    const flags = ['--parallel', String(lanes)];
    const undisturbed = makeSubject(machine);
    expect((await undisturbed.start('build', ...flags)).exitCode).toBe(0);
    const faults = faultsFrom(SEED * 100_000 + lanes * 10_000);

    for (let count = 0; count < FAULTS;) {
      const project = makeSubject(machine);
      const struck = await runUnder(project, flags, faults, FAULTS - count);
      count += struck.length;
      const told = struck.map(({ victim, freezeMs, phase }) => `${freezeMs ? 'freeze' : 'kill'} ${victim} (${phase})`);
      process.stderr.write(`parallel ${lanes}, ${count} of ${FAULTS}: ${told.join(', ')}\n`);
      expectPromisesKept(project, struck, lanes);
      expect(resultIn(project, lanes === 1)).toEqual(resultIn(undisturbed, lanes === 1));
    }
  },
  180_000 + FAULTS * 30_000,
);
