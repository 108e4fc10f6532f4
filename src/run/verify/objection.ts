import * as z from 'zod/mini';
import { shortHash } from '../../host/home.js';
import { listSome } from '../../loop/format.js';
import { bullets } from '../agent/prompt-text.js';
import { boolean, text } from '../store/fact-schemas.js';
import { nameFailures, showFailures, type CheckResult } from './check-result.js';
import { causeOf } from './checks.js';

export const objectionSchema = z.object({
  /** A line for people, and the details for the next prompt. */
  summary: text,
  feedback: text,
  /** The same for two rejections that are alike. */
  cause: text,
  /** The work may be right, and no agent can clear its way. */
  needsPerson: z.optional(boolean),
  /** It passed, and other work landed first. That is no fault of its own, and so no attempt. */
  isLostRace: z.optional(boolean),
});
/** Why work is not accepted. */
export type Objection = z.infer<typeof objectionSchema>;

export function objectionTo(failures: CheckResult[], why: string): Objection {
  return {
    summary: `${nameFailures(failures)}.`,
    feedback: `${why}\n\n${showFailures(failures)}`,
    cause: shortHash(failures.map(causeOf).join(), 12),
  };
}

export function objectionToConflicts(paths: string[]): Objection {
  return {
    summary: `It conflicts with work that landed meanwhile, in ${listSome(paths)}.`,
    feedback:
      'Other tasks landed while you worked, and your work is now on top of theirs. These files conflict. Resolve ' +
      `each conflict so that both changes keep their purpose, and leave no markers:\n\n${bullets(paths)}`,
    cause: `conflict ${shortHash(paths.join())}`,
  };
}

export function objectionToSecrets(paths: string[]): Objection {
  const summary = `It puts a secret into ${listSome(paths)}.`;
  const advice = 'Read it from the environment instead, and in tests use a value that is plainly not a real one.';
  return { summary, feedback: `The work was rejected. ${summary} ${advice}`, cause: 'secret' };
}
