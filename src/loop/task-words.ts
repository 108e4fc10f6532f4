// The words for what became of a task, which every view shares. docs/glossary.md defines them.
import type { IterationFacts, IterationSummary, TaskCounts } from './facts.js';

/** Spread into an attempt's record. It is set aside when nothing landed and its task waits for a person at once. */
export function setAsideMark({ verdict, needsHuman }: IterationFacts): Pick<IterationSummary, 'isSetAside'> {
  return needsHuman !== null && (verdict === 'rejected' || verdict === 'no-change') ? { isSetAside: true } : {};
}

export const verdictWord = ({ verdict, isSetAside }: Pick<IterationSummary, 'verdict' | 'isSetAside'>): string =>
  isSetAside ? 'set aside' : verdict;

/** Such as `['1 set aside', '2 blocked']`. The released count `tasks.blocked` includes the tasks that are set aside. */
export function describeBlocked({ tasks, setAside = 0 }: { tasks: TaskCounts; setAside?: number }): string[] {
  const blocked = tasks.blocked - setAside;
  return [...(setAside > 0 ? [`${setAside} set aside`] : []), ...(blocked > 0 ? [`${blocked} blocked`] : [])];
}
