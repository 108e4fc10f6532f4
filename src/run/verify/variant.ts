// Runs checks on a task's commit with other versions of some files.
import { join } from 'node:path';
import { commitTree, treeWith, type Entry } from '../../host/git/trees.js';
import type { PhaseContext } from '../store/phase-state.js';
import { mainOf } from '../workspace/work-dir.js';
import { supplyFor, type Checked, type Subject } from './check-commit.js';
import { withBuilds } from './check-kinds.js';
import type { Check, CheckResult } from './check-result.js';
import { runChecks, wasHalted, type CheckRequest } from './checks.js';
import { CheckSlots } from './slots.js';

export interface Variant {
  purpose: 'old-tests' | 'old-code' | 'exits';
  entries: [string, Entry][];
  asked: Check[];
  /** Whether anything would follow from a failure, so that it must be seen twice. */
  counts: (failure: CheckResult) => Promise<boolean>;
}

/** The request for a run of what is asked, with the builds that it needs. */
export async function variantRequest(
  context: PhaseContext,
  subject: Subject,
  { purpose, entries, asked }: Omit<Variant, 'counts'>,
): Promise<CheckRequest> {
  const { git } = mainOf(context);
  return {
    commit: await commitTree(git, await treeWith(git, subject.commit, entries), [subject.origin], purpose),
    checks: withBuilds(subject.checks, asked),
    logDir: join(subject.dir, purpose),
    purpose,
    supply: { ...(await supplyFor(context, subject)), mayInstall: false },
  };
}

/** `earlier` are the runs that it goes beside, that of the commit itself first. Returns the results that were asked. */
export async function runVariant(
  context: PhaseContext,
  subject: Subject,
  earlier: Promise<[main: Checked, ...unknown[]]>,
  variant: Variant,
): Promise<CheckResult[]> {
  const { entries, asked, counts } = variant;
  // The caller hears of their errors. One that nobody here waits for would end the worker.
  earlier.catch(() => {});
  if (entries.length === 0 || asked.length === 0 || context.state.checksInPlace) return [];
  const slots = CheckSlots.of(context.run);
  const isAsked = ({ command }: Check): boolean => asked.some((check) => check.command === command);
  const { results } = await runChecks(context, {
    ...(await variantRequest(context, subject, variant)),
    // A failure beside another run may be only a fight for a port. Alone, it then passes or fails in another way.
    async matters(failure, { alongside }) {
      const [{ objection, results: own }] = await earlier;
      if (!isAsked(failure) || objection || wasHalted(own)) return false;
      return (await counts(failure)) || (alongside && !slots.isHarmless(failure.command));
    },
  });
  const [{ results: own }] = await earlier;
  for (const { command, failsAlike } of results) {
    if (failsAlike && own.some((each) => each.command === command && each.passed && !each.flake))
      slots.noteHarmless(command);
  }
  return results.filter(isAsked);
}
