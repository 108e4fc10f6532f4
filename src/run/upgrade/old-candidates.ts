// Version 0.2 kept finished calls whose work could not land in a file of their own. Each becomes a saved candidate.
import { rmSync } from 'node:fs';
import * as z from 'zod/mini';
import { entriesOf, treeWith } from '../../host/git/trees.js';
import { shortHash } from '../../host/home.js';
import { readRecord } from '../../host/records.js';
import { expectationChange, signalsCompletion } from '../agent/claims.js';
import { moveWork } from '../git/move-work.js';
import { keepTree } from '../git/refs.js';
import { BLANK_CANDIDATE, planEditSchema } from '../store/candidates.js';
import { maybeText, text } from '../store/fact-schemas.js';
import { checkoutPath } from '../store/paths.js';
import type { Run } from '../store/run.js';
import { setSavedCandidate } from '../store/saved-candidates.js';
import { codeChanges } from '../workspace/take-out.js';
import { hasGit, type WorkDir } from '../workspace/work-dir.js';

const oldCandidateSchema = z.object({
  title: text,
  ref: maybeText,
  /** The work, as pairs of commits whose differences are applied in turn. */
  patches: z.array(z.object({ from: maybeText, to: text })),
  planEdit: planEditSchema,
  progressNotes: text,
  finalText: text,
});
type OldCandidate = z.infer<typeof oldCandidateSchema>;

/** With two patches, the ref holds only one of them. */
async function refOf(workDir: WorkDir, { title, ref, patches: [first, second] }: OldCandidate): Promise<string | null> {
  if (!hasGit(workDir) || !first || !second) return ref;
  const { tree } = await moveWork(workDir.git, first.to, { base: second.from, commit: second.to });
  const code = await treeWith(workDir.git, first.from, entriesOf(await codeChanges(workDir, first.from, tree)));
  return keepTree(workDir, code, first.from, { name: 'unlanded', subject: `Not landed yet: ${title}`, title });
}

/** `keys` are the tasks' keys by title, for a run that is already open. */
export async function importOldCandidates(run: Run, workDir: WorkDir, keys: Map<string, string>): Promise<void> {
  const path = checkoutPath(run.ref.loop, 'kept-calls.json');
  for (const call of readRecord(path, z.array(oldCandidateSchema)) ?? []) {
    const { title, planEdit, progressNotes, finalText } = call;
    const key = keys.get(title) ?? `kept-${shortHash(title)}`;
    const claimed = planEdit.ticked || signalsCompletion(finalText, run.settings()['completion-phrase']);
    const record = {
      ...BLANK_CANDIDATE,
      planEdit,
      progressNotes,
      finalText,
      claimed,
      expectationChange: expectationChange(finalText),
    };
    const saved = { task: { id: null, title }, run: run.ref.run, key, savedAtMs: Date.now(), record };
    setSavedCandidate(run.ref.loop, key, { ...saved, state: 'finished', ref: await refOf(workDir, call) });
  }
  rmSync(path, { force: true });
}
