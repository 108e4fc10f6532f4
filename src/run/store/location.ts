import * as z from 'zod/mini';
import { readRecord } from '../../host/records.js';
import { RalphError } from '../../loop/errors.js';
import type { RunRef } from '../../loop/facts.js';
import { added, maybeText, text, texts } from './fact-schemas.js';
import { runPath } from './paths.js';
import type { Run } from './run.js';

export const repositorySchema = z.object({ root: text, gitDir: text, commonDir: text, branch: maybeText });

export const locationSchema = z.object({
  /** The project folder to work in. */
  dir: text,
  repo: z.nullable(repositorySchema),
  /** The branch that the user had checked out. */
  userBranch: maybeText,
  /** The root of the user's checkout, when the run has a worktree of its own. */
  userRoot: maybeText,
  remote: maybeText,
  claim: text,
  /** Variables that give git an identity, where the user has none. */
  identity: z.record(text, text),
  /** Variables that make a worktree behave like the checkout. */
  variables: added(z.record(text, text), {}),
  /** What a person should know about the branch. */
  notes: added(texts, []),
});

/** Where a run works: the checkout as it is, the checkout on another branch, or a worktree of its own. */
export type RunLocation = z.infer<typeof locationSchema>;

export const locationPath = (ref: RunRef): string => runPath(ref, 'site.json');
export const findLocation = (ref: RunRef): RunLocation | null => readRecord(locationPath(ref), locationSchema);

export function locationOf(run: Run): RunLocation {
  const location = findLocation(run.ref);
  if (!location) throw new RalphError(`This run has not begun, or ${locationPath(run.ref)} is damaged.`);
  return location;
}
