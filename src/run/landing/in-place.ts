// Lands work that is in the run's own folder.
import { once } from '../../host/records.js';
import { NeedsPerson } from '../../loop/errors.js';
import type { FinishedCall } from '../agent/finished-call.js';
import { recapture, recaptureSchema } from '../workspace/recapture.js';
import { hasGit, type GitWorkDir } from '../workspace/work-dir.js';
import { wasHalted } from '../verify/checks.js';
import { checkCandidate, checkedSchema } from '../verify/judge.js';
import { checksOf, type Validation } from '../verify/validate.js';
import { writeBooks } from './bookkeeping.js';
import { commitCandidate } from './commit.js';
import { CUT_SHORT, type Lander, type Landing } from './landing.js';

const MOST_ROUNDS = 10;

const withNotes = (validation: Validation, notes: string[]): Validation => ({
  ...validation,
  notes: [...validation.notes, ...notes],
});

/** A further round is needed only if a person commits meanwhile, or a hook mends the files. */
export async function commitInRounds(finished: FinishedCall, main: GitWorkDir, first: Validation): Promise<Landing> {
  const { iteration } = finished;
  for (let [validation, round] = [first, 1]; round <= MOST_ROUNDS; round++) {
    const end = await commitCandidate(finished, main, validation, round);
    if (end.kind === 'landed')
      return { ...end, validation: withNotes({ ...validation, results: end.results }, end.notes) };
    const { candidate: checked } = validation;
    const now = await once(iteration.path(`landing-${round}`, 'after.json'), recaptureSchema, () =>
      recapture(main, checked),
    );
    const candidate = now.candidate ?? checked;
    if (end.kind === 'halted')
      return { kind: 'refused', validation: { ...validation, candidate, interruption: CUT_SHORT } };
    if (end.kind === 'refused') return { ...end, validation: { ...validation, candidate, objection: end.objection } };

    const dir = iteration.path(`landing-${round}`, 'again');
    const checks = checksOf(finished, validation);
    validation = {
      ...validation,
      ...(await once(`${dir}.json`, checkedSchema, () => checkCandidate(finished, main, candidate, checks, dir))),
    };
    if (wasHalted(validation.results))
      return { kind: 'refused', validation: { ...validation, interruption: CUT_SHORT } };
    if (validation.objection) return { kind: 'refused', validation };
  }
  throw new NeedsPerson(
    `The branch or the work changed ${MOST_ROUNDS} times while it was being committed. Start again once it is still.`,
  );
}

export const landInPlace: Lander = async (finished, validation) => {
  if (hasGit(finished.workDir)) return commitInRounds(finished, finished.workDir, validation);
  return {
    kind: 'landed',
    head: null,
    subject: null,
    validation: withNotes(validation, await writeBooks(finished, validation)),
  };
};
