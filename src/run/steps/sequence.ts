// The steps of an iteration, in order. Each gets the result of the one before, which is on record once it has run.
import { existsSync } from 'node:fs';
import { readRecord } from '../../host/records.js';
import type { Invoked, IterationFacts, Validated } from '../../loop/facts.js';
import type { FinishedCall } from '../agent/finished-call.js';
import { PHASE_RULES } from '../phases/registry.js';
import type { Iteration, Skip } from '../store/iteration.js';
import { readIterationRecord, RECORD_FILE } from '../store/iterations.js';
import { callPath } from '../store/paths.js';
import { VALIDATION_FILE, validationSchema } from '../verify/validate.js';
import { commit, type Judged } from './commit.js';
import { takeOverFromFirstRelease } from './first-release.js';
import { invoke } from './invoke.js';

const OVER: Skip = { why: 'The iteration is over.', ending: null };

const called = (iteration: Iteration): Promise<FinishedCall | Skip> =>
  existsSync(iteration.path(RECORD_FILE)) ? Promise.resolve(OVER) : invoke(iteration);

async function validated(iteration: Iteration): Promise<Judged | Skip> {
  const finished = await called(iteration);
  if ('why' in finished) return finished;
  await takeOverFromFirstRelease(finished);
  const judge = PHASE_RULES[iteration.run.phase].judgeOf(iteration.assignment.task.key);
  return { finished, judge, found: await judge.validate(finished) };
}

async function reviewed(iteration: Iteration): Promise<Judged | Skip> {
  const judged = await validated(iteration);
  if ('why' in judged) return judged;
  return { ...judged, found: (await judged.judge.review?.(judged.finished, judged.found)) ?? judged.found };
}

function factsOf(judged: Judged | Skip): Validated {
  if ('why' in judged || !judged.judge.queued) return { passed: false };
  const { queued } = judged.judge;
  return { passed: queued.isReady(judged.finished, judged.found), hasQuickChecks: queued.hasQuickChecks(judged.found) };
}

export async function invokeStep(iteration: Iteration): Promise<Invoked> {
  const finished = await called(iteration);
  return { wentWell: 'call' in finished && !finished.call.cut && !finished.call.trouble };
}

export const validateStep = async (iteration: Iteration): Promise<Validated> => factsOf(await validated(iteration));
export const reviewStep = async (iteration: Iteration): Promise<Validated> => factsOf(await reviewed(iteration));

/** `ahead` are the `seq`s of the iterations that land before this one, unless they fail. */
export async function checkAheadStep(iteration: Iteration, ahead: number[]): Promise<Validated> {
  const judged = await reviewed(iteration);
  const commits = ahead.flatMap((seq) => {
    const path = (name: string): string => callPath({ ...iteration.run.ref, seq }, name);
    return (
      (!existsSync(path(RECORD_FILE)) && readRecord(path(VALIDATION_FILE), validationSchema)?.candidate.commit) || []
    );
  });
  return {
    passed: 'judge' in judged && ((await judged.judge.queued?.check(judged.finished, judged.found, commits)) ?? false),
  };
}

export async function commitStep(iteration: Iteration): Promise<IterationFacts> {
  return (readIterationRecord(iteration.dir) ?? (await commit(iteration, await reviewed(iteration)))).facts;
}
