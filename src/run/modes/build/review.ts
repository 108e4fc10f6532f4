// A fresh, read-only agent compares finished work with its task.
import { join } from 'node:path';
import { buildTree, stage } from '../../../host/git/index-file.js';
import { once } from '../../../host/records.js';
import { NOTHING_UNLANDED } from '../../../host/workspace/types.js';
import { clip } from '../../../loop/format.js';
import type { Trouble } from '../../../loop/trouble.js';
import { callAgent } from '../../agent/call.js';
import { chooseAgent } from '../../agent/choice.js';
import type { CallSpec } from '../../agent/command.js';
import { reviewVerdict } from '../../gate/claims.js';
import { tasksByKey } from '../../gate/tracking.js';
import { bullets, compose, fenced, specsPointer } from '../../prompt/brief.js';
import { promptSourceOf } from '../../prompt/source.js';
import { mishapOf, undoStrays, wasInterrupted } from '../common.js';
import type { Called } from '../types.js';
import { describeTask } from './brief.js';
import { judge, objectionToChecks, type Judgement, type Objection } from './judge.js';

export interface Review {
  objection: Objection | null;
  /** Why the review could not be made now. The work then waits, unjudged. */
  interruption: string | null;
  trouble: Trouble | null;
  notes: string[];
}

const NO_REVIEW: Review = { objection: null, interruption: null, trouble: null, notes: [] };
const DIFF_CHARS = 200_000;

async function diffOf({ iteration, memory, ready }: Called, { change }: Judgement): Promise<string> {
  const git = iteration.tree(memory).git?.git;
  if (!git) return `There is no git here. These files changed:\n${bullets([...change.created, ...change.edited])}`;
  const tree = await buildTree(git, ready.base.head, (env) => stage(git, change.unlanded.paths, env));
  const diff = await git.run([
    'diff',
    '--no-color',
    '--no-ext-diff',
    '--stat',
    '--patch',
    await git.treeish(ready.base.head),
    tree,
  ]);
  return fenced(clip(diff, DIFF_CHARS));
}

async function reviewSpec(called: Called, judgement: Judgement): Promise<CallSpec> {
  const { run, site, iteration, memory, ready } = called;
  const source = promptSourceOf(run, 'review');
  const { task } = iteration.assignment;
  const known = tasksByKey(memory.taskFile, ready.tasks).get(task.key);
  const prompt = compose(source.body, [
    ['The task', known ? describeTask(known) : ready.spec.prompt],
    ['Specs', specsPointer(site.dir, run.settings())],
    ['What the runner noticed', bullets(judgement.flags)],
    ['The change', await diffOf(called, judgement)],
  ]);
  const agent = chooseAgent(run.settings(source.settings), 'review', run.env, run.record.dir);
  const variables = { ...ready.spec.variables, RALPH_ROLE: 'review' };
  return { role: 'review', agent, prompt, permission: 'read', allowedCommands: [], variables, interactive: false };
}

export async function review(called: Called): Promise<Review> {
  const { run, iteration, memory, ready } = called;
  if (!run.limits().review) return NO_REVIEW;
  const judgement = await judge(called);
  if (judgement.interrupted || !judgement.claimed || objectionToChecks(called, judgement.results)) return NO_REVIEW;
  return once(iteration.path('review.json'), async () => {
    const dir = iteration.path('review');
    const tree = iteration.tree(memory);
    // All that is in the tree now is saved, so that whatever the reviewer changes can be put back.
    const { base, spec } = await once(join(dir, 'before.json'), async () => ({
      base: await tree.workspace.begin(NOTHING_UNLANDED),
      spec: await reviewSpec(called, judgement),
    }));
    const call = await callAgent(run, tree, iteration.assignment, dir, spec);
    const notes = await undoStrays({ ...called, ready: { ...ready, base } }, dir, `review-${iteration.name}`);
    const findings = reviewVerdict(call.finalText);
    if (findings === null && wasInterrupted({ run, call })) {
      const trouble =
        call.trouble ?? (call.cut === 'lost' ? { kind: 'transient', message: 'the review was killed' } : null);
      return { ...NO_REVIEW, notes, trouble, interruption: `The review did not finish. ${mishapOf(call)}` };
    }
    if (findings === null)
      return { ...NO_REVIEW, notes: [...notes, `Not reviewed. ${mishapOf(call) ?? 'The reviewer gave no verdict.'}`] };
    const feedback = `The checks passed, but a review found this:\n\n${findings}`;
    return { ...NO_REVIEW, notes, objection: findings ? { summary: `The review found: ${findings}`, feedback } : null };
  });
}
