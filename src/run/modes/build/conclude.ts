// The gate: what becomes of an iteration's work.
import { once } from '../../../host/records.js';
import { holdBack, keepOnRef } from '../../../host/workspace/landing.js';
import { NOTHING_UNLANDED } from '../../../host/workspace/types.js';
import { listSome } from '../../../loop/format.js';
import { needsHumanReason } from '../../gate/claims.js';
import { newlyDone, reopened, writeTasks } from '../../gate/task-file.js';
import { tasksByKey } from '../../gate/tracking.js';
import { refFor } from '../../place/tree.js';
import { withFeedback } from '../../store/memory.js';
import { lastWords, mishapOf } from '../common.js';
import type { Called, Conclusion } from '../types.js';
import { accept, acceptedSummary, isVerified, noteProgress, type Accepted, type Refused } from './accept.js';
import { withResults } from './baseline.js';
import { FREE_KEY } from './board.js';
import { judge, objectionToChecks, type Judgement } from './judge.js';
import { merge } from './merge.js';
import { review, type Review } from './review.js';

const CUT_SHORT = 'The last call was cut short before its work could be judged.';

async function fateOf(called: Called, judgement: Judgement, reviewed: Review): Promise<Accepted | Refused> {
  const { iteration, ready, call } = called;
  const { change, changed, claimed, results, tasks } = judgement;
  if (judgement.interrupted || reviewed.interruption) {
    const summary = reviewed.interruption ?? mishapOf(call) ?? 'Stopped before the work was checked.';
    return { kind: 'interrupted', summary, feedback: CUT_SHORT };
  }
  if (!changed && !claimed) {
    return { kind: 'no-change', summary: mishapOf(call) ?? `Nothing changed. ${lastWords(call)}`.trim(), feedback: '' };
  }
  const objection = objectionToChecks(called, results) ?? reviewed.objection;
  if (objection) return { kind: 'rejected', ...objection };
  if (iteration.assignment.lane === null) {
    return accept(called, judgement, {
      base: ready.base,
      head: change.head,
      unlanded: change.unlanded,
      tasks,
      results,
    });
  }
  const summary = acceptedSummary(false, results);
  return claimed ? merge(called, judgement) : { kind: 'progress', summary, feedback: 'The task was not finished.' };
}

function afterAccepting(called: Called, judgement: Judgement, accepted: Accepted): Conclusion {
  const { iteration, memory, ready } = called;
  const { key } = iteration.assignment.task;
  const { claimed, changed, flags, change } = judgement;
  const { tasks, results, commit, partial } = accepted;
  const ticked = iteration.assignment.lane === null ? [...newlyDone(memory.taskFile, ready.tasks, tasks)] : [];
  const others = ticked.flatMap(([each, { title }]) => (each === key ? [] : `"${title}"`));
  const touched = change.unlanded.paths.length + change.created.length + change.edited.length + change.deleted.length;
  const notes = [
    ...accepted.notes,
    ...flags,
    ...(others.length > 0 ? [`The agent also marked as done: ${listSome(others)}.`] : []),
    ...(ticked.length > 0 && touched === 0 ? ['It was marked as done with no other change.'] : []),
  ];
  const finished = memory.finished || (key === FREE_KEY && claimed);
  return {
    verdict: claimed ? 'done' : 'progress',
    summary: acceptedSummary(claimed, results, partial),
    changed: changed || claimed,
    memory: { ...withResults(withFeedback(memory, key, null), results), tasks, finished },
    facts: { commit, notes, verified: isVerified(results) && !partial, attempt: !claimed && key !== FREE_KEY },
    unlanded: NOTHING_UNLANDED,
    checks: results,
  };
}

/** Takes back the agent's ticks and commits. Its work stays in the tree, and rejected work also on a ref. */
async function afterRefusing(called: Called, judgement: Judgement, refused: Refused): Promise<Conclusion> {
  const { run, iteration, memory, ready } = called;
  const { task, lane } = iteration.assignment;
  const { kind, summary, moved } = refused;
  const tree = iteration.tree(memory);
  const unlanded = moved?.unlanded ?? judgement.change.unlanded;
  const tasks = lane === null ? reopened(memory.taskFile, ready.tasks, judgement.tasks, iteration.name) : memory.tasks;
  if (lane === null && tasks.text !== judgement.tasks.text) writeTasks(tree.dir, memory.taskFile, tasks);

  const { git } = tree;
  await git?.unlock();
  const committed = git && !moved && judgement.change.head !== ready.base.head;
  const reverted = committed && (await once(iteration.path('held.json'), () => holdBack(git, ready.base)));
  const ref = refFor(run, `rejected-${iteration.name}`);
  const kept = git && kind === 'rejected' && (await keepOnRef(git, unlanded, ref, `Rejected: ${task.title}`));
  if (kind !== 'interrupted')
    await noteProgress(called, judgement, kind === 'rejected' ? `Rejected. ${summary}` : summary);

  const earlier = memory.feedback[task.key];
  const feedback = kind === 'rejected' ? refused.feedback : (earlier ?? refused.feedback);
  const hold = tasksByKey(memory.taskFile, judgement.tasks).get(task.key)?.hold;
  return {
    verdict: kind,
    summary,
    changed: judgement.changed,
    memory: { ...withFeedback(memory, task.key, feedback), tasks },
    facts: {
      notes: reverted ? ['The agent had pushed this work, so a commit reverts it. That commit is not pushed yet.'] : [],
      attempt: kind === 'rejected' || task.key !== FREE_KEY,
      needsHuman: refused.needsHuman ?? (hold && kind !== 'interrupted' ? `the agent marked it as ${hold}` : null),
    },
    unlanded,
    checks: moved?.results ?? judgement.results,
    ref: kept ? ref : null,
  };
}

export async function concludeBuild(called: Called): Promise<Conclusion> {
  const [judgement, reviewed] = [await judge(called), await review(called)];
  const fate = await fateOf(called, judgement, reviewed);
  const conclusion =
    fate.kind === 'accepted' ? afterAccepting(called, judgement, fate) : await afterRefusing(called, judgement, fate);
  const { change, fault } = judgement;
  const restored = fault ? [`${called.memory.taskFile} was restored, because ${fault}.`] : [];
  const asked = conclusion.verdict === 'done' ? null : needsHumanReason(called.call.finalText);
  const { key } = called.iteration.assignment.task;
  const told = fault && conclusion.verdict !== 'done' ? [conclusion.memory.feedback[key], ...restored] : null;
  return {
    ...conclusion,
    memory: told
      ? withFeedback(conclusion.memory, key, [...new Set(told)].filter(Boolean).join('\n\n'))
      : conclusion.memory,
    files: { created: change.created.length, edited: change.edited.length + change.deleted.length },
    facts: {
      ...conclusion.facts,
      notes: [...change.notes, ...restored, ...reviewed.notes, ...(conclusion.facts?.notes ?? [])],
      needsHuman: asked ?? conclusion.facts?.needsHuman ?? null,
      reviewTrouble: reviewed.trouble,
    },
  };
}
