import { UsageError } from '../../loop/errors.js';
import { plural } from '../../loop/format.js';
import type { InboxItem } from '../../run/report/inbox-item.js';
import type { Service } from '../../service/service.js';
import { loopIn, serviceOf } from '../context.js';
import type { Invocation } from '../invocation.js';
import { isFancy, print, printJson, printLines, say } from '../terminal.js';
import { inboxLines } from '../views/inbox-text.js';
import { machineLines } from '../views/machines-text.js';

async function dismissSome(service: Service, items: InboxItem[], given: string): Promise<string[]> {
  const ids = given.split(/[\s,]+/).filter(Boolean);
  const isChosen = (item: InboxItem, id: string): boolean => [item.id, item.kind, 'all'].includes(id);
  const unknown = ids.find((id) => !['all', 'landed'].includes(id) && !items.some((item) => isChosen(item, id)));
  if (unknown !== undefined || ids.length === 0)
    throw new UsageError(`The inbox has no item "${unknown ?? ''}". \`ralph-client inbox\` shows each id in brackets.`);
  const chosen = items.filter((item) => ids.some((id) => isChosen(item, id)));
  for (const loop of new Set(chosen.map(({ workflowId }) => workflowId)))
    await service.dismiss({ loop, ids: chosen.flatMap(({ id, workflowId }) => (workflowId === loop ? id : [])) });
  return chosen.map(({ id }) => id);
}

export async function inbox(invocation: Invocation): Promise<void> {
  const { options } = invocation;
  const service = serviceOf(invocation);
  const { items, machines } = await service.inbox({ loop: loopIn(invocation) });
  if (typeof options.dismiss === 'string') {
    for (const line of machineLines(machines)) say(...line);
    const dismissed = await dismissSome(service, items, options.dismiss);
    return options.json ? printJson({ dismissed }) : print(`Dismissed ${plural(dismissed.length, 'item')}.`);
  }
  if (options.json) return printJson({ items, machines });
  await printLines(inboxLines(items, machines));
  if (items.length > 0 && !options.list && process.stdin.isTTY && isFancy(process.stdout))
    await (await import('../inbox/step-through.js')).stepThrough(items, invocation);
}
