// Lanes see only what is committed, so the loop's inputs are committed first, and the baseline is taken in a lane.
import * as z from 'zod/mini';
import { once } from '../../../host/records.js';
import { unlock } from '../../workspace/git-writes.js';
import { mainOf, openLane } from '../../workspace/lanes.js';
import { readFolder } from '../../workspace/read-folder.js';
import { notingOutputs } from '../../workspace/recapture.js';
import { codeOf } from '../../workspace/restack.js';
import { describeSaved, parkLeftover } from '../../workspace/save.js';
import { followInIndex, treeToCommit } from '../../landing/commit.js';
import { commitWithAny } from '../../landing/git-commit.js';
import { messagesFor } from '../../landing/message.js';
import { setUpError } from '../../landing/refusal.js';
import { maybeText, text } from '../../store/fact-schemas.js';
import { withWarnings, type PhaseContext } from '../../store/phase-state.js';
import { withBaseline, type Baseline } from '../../verify/baseline.js';
import { runChecks } from '../../verify/checks.js';

const inputsSchema = z.object({ parent: maybeText, tree: text });

async function commitInputs(context: PhaseContext): Promise<void> {
  const { run, state } = context;
  const main = mainOf(context);
  const { parent, tree } = await once(run.path('baseline', 'inputs.json'), inputsSchema, async () => {
    await unlock(main);
    const now = await readFolder(main);
    return { parent: now.head, tree: await treeToCommit(main, now.head, now) };
  });
  if (parent && (await main.git.hasSameTree(parent, tree))) return;
  const facts = {
    id: null,
    title: 'Add the plan',
    finished: true,
    summary: '',
    proposed: [],
    evidence: null,
    flags: [],
  };
  const request = { tree, parent, label: `ralph-client(${run.ref.run}/plan)` };
  const made = await commitWithAny(
    run,
    main,
    run.path('baseline'),
    request,
    messagesFor(facts, { subjects: state.subjects }),
  );
  if ('commit' in made) await followInIndex(main, parent, made.tree);
  else if (!made.halted) throw setUpError(made);
}

export async function openLanes(context: PhaseContext): Promise<Baseline> {
  const { run, state } = context;
  const saved = await parkLeftover(mainOf(context), {
    name: 'earlier-work',
    subject: 'Unfinished work of an earlier run',
  });
  await commitInputs(context);
  const lane = await openLane(context, 0);
  const head = await lane.git.resolve('HEAD');
  const tree = { id: await codeOf(lane, head), asker: 'baseline' };
  const results = await notingOutputs(lane, () =>
    runChecks(run, lane, run.path('baseline-lane'), state.checks, { tree }),
  );
  return withBaseline(
    withWarnings(state, saved ? [`Unfinished work of an earlier run ${describeSaved(saved)}`] : []),
    results,
    head,
  );
}
