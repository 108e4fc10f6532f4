import { UsageError } from '../../loop/errors.js';
import { plural } from '../../loop/format.js';
import type { InboxItem } from '../../run/report/inbox-item.js';
import { collectInbox } from '../../run/report/inbox.js';
import { dismiss } from '../../run/store/decisions.js';
import type { Invocation } from '../invocation.js';
import { chosenLoops } from '../../service/projects/past-runs.js';
import { isFancy, print, printJson, printLines } from '../terminal.js';
import { inboxLines } from '../views/inbox-text.js';

function dismissSome(items: InboxItem[], given: string): string[] {
  const ids = given.split(/[\s,]+/).filter(Boolean);
  const isChosen = (item: InboxItem, id: string): boolean => [item.id, item.kind, 'all'].includes(id);
  const unknown = ids.find((id) => !['all', 'landed'].includes(id) && !items.some((item) => isChosen(item, id)));
  if (unknown !== undefined || ids.length === 0)
    throw new UsageError(`The inbox has no item "${unknown ?? ''}". \`ralph-client inbox\` shows each id in brackets.`);
  const chosen = items.filter((item) => ids.some((id) => isChosen(item, id)));
  for (const loop of new Set(chosen.map(({ workflowId }) => workflowId)))
    dismiss(
      loop,
      chosen.flatMap(({ id, workflowId }) => (workflowId === loop ? id : [])),
    );
  return chosen.map(({ id }) => id);
}

export async function inbox(invocation: Invocation): Promise<void> {
  const { options } = invocation;
  const items = await collectInbox(chosenLoops(invocation));
  if (typeof options.dismiss === 'string') {
    const dismissed = dismissSome(items, options.dismiss);
    return options.json ? printJson({ dismissed }) : print(`Dismissed ${plural(dismissed.length, 'item')}.`);
  }
  if (options.json) return printJson({ items });
  await printLines(inboxLines(items));
  if (items.length > 0 && !options.list && process.stdin.isTTY && isFancy(process.stdout))
    await (await import('../inbox/step-through.js')).stepThrough(items, invocation);
}
