// Tasks that have subtasks.
import type { Draft } from './assemble.js';

// Nothing real nests this deep, and a file may name its parents in a circle.
const MAX_DEPTH = 40;

/** The indexes of the drafts above this one, nearest first. None where they form a circle. */
export function ancestorsOf(drafts: Draft[], index: number): number[] {
  const found: number[] = [];
  for (let at = drafts[index]?.parent; at !== undefined; at = drafts[at]?.parent) {
    if (found.push(at) > MAX_DEPTH) return [];
  }
  return found;
}

/** Whether each draft is done. A parent is, whatever its own mark, once its required subtasks are. */
export function doneStates(drafts: Draft[]): boolean[] {
  const done = drafts.map((draft) => draft.done);
  const [begun, unfinished] = [new Set<number>(), new Set<number>()];
  const nested = drafts.flatMap(({ parent }, index) =>
    parent === undefined ? [] : { index, parent, depth: ancestorsOf(drafts, index).length },
  );
  const closeIfSubtasksDone = (index: number): void => {
    done[index] ||= drafts[index]?.hold === null && begun.has(index) && !unfinished.has(index);
  };
  for (const { index, parent, depth } of nested.sort((a, b) => b.depth - a.depth)) {
    closeIfSubtasksDone(index);
    if (depth === 0 || drafts[index]?.hold === 'optional' || drafts[index]?.isExtra) continue;
    (done[index] && !unfinished.has(index) ? begun : unfinished).add(parent);
  }
  for (const index of begun) closeIfSubtasksDone(index);
  return done;
}

/** The drafts whose own marks a verdict changes, where a parent is closed with its last subtask and opened with any. */
export function marksToChange(drafts: Draft[], index: number, done: boolean): number[] {
  const marked = drafts.map((draft, at) => (at === index ? { ...draft, done, hold: null } : draft));
  const states = doneStates(marked);
  const above = drafts[index]?.isExtra ? [] : ancestorsOf(drafts, index).filter((at) => !done || states[at]);
  return [index, ...above].filter((at) => drafts[at]?.done !== done);
}

/** Hands what a parent says down to its subtasks: its hold, and its words, which an agent would not see otherwise. */
export function withParentsContext(drafts: Draft[]): Draft[] {
  return drafts.map((draft, index) => {
    const above = ancestorsOf(drafts, index).flatMap((at) => drafts[at] ?? []);
    const [parent] = above;
    if (!parent) return draft;
    const hold = draft.done ? null : (draft.hold ?? above.find((each) => each.hold)?.hold ?? null);
    const context = `This is a part of "${parent.title.slice(0, 300)}".\n${(parent.summary ?? parent.details).slice(0, 4000)}`;
    return { ...draft, hold, details: `${draft.details}\n\n${context}`.trim() };
  });
}
