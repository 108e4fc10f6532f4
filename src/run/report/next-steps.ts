// What to do next in one project. Other messages take their commands from the inbox, so that all of them agree.
import { ITEM_HEADINGS, type ItemKind } from './inbox-kinds.js';
import { collectInbox } from './inbox.js';

export interface NextStep {
  kind: ItemKind;
  /** The id of the task that it is about. */
  task: string | null;
  /** Such as "Set aside: T1 Round prices". */
  heading: string;
  command: string;
}

/** These can wait, and have nothing to do with how a run ended. */
const LEFT_TO_THE_INBOX: ItemKind[] = ['schedule', 'old-runs', 'landed'];

export async function nextStepsOf(loop: string, { wholeNames = false } = {}): Promise<NextStep[]> {
  const items = await collectInbox([loop], { wholeNames });
  return items
    .filter(({ kind }) => !LEFT_TO_THE_INBOX.includes(kind))
    .map(({ kind, task, branch, project, command }) => {
      const about = task ? `${task.hasOwnId ? `${task.id} ` : ''}${task.title}` : (branch ?? project);
      return { kind, task: task?.id ?? null, heading: `${ITEM_HEADINGS[kind]}: ${about}`, command };
    });
}
