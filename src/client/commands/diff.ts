import { projectOf } from '../../loop/command-line.js';
import { ITEM_ID } from '../../run/report/inbox-item.js';
import type { Diff } from '../../service/queries/diff.js';
import type { Service } from '../../service/service.js';
import { loopIn, serviceOf } from '../context.js';
import type { Invocation } from '../invocation.js';
import { requestIn } from '../names.js';
import { printJson, printLines, say } from '../terminal.js';
import { diffLines } from '../views/diff-text.js';

const HEADINGS: Record<Diff['kind'], string> = {
  landed: 'what has landed',
  kept: 'saved work, which has not landed',
  branch: 'what it adds to your branch',
  none: 'no work is on record',
};

/** An item's id says which project it is in, so it needs no --loop. */
async function loopOfItem(service: Service, id: string): Promise<string | undefined> {
  return ITEM_ID.test(id) ? (await service.inbox()).items.find((item) => item.id === id)?.workflowId : undefined;
}

export async function diff(invocation: Invocation): Promise<void> {
  const [service, [id = '']] = [serviceOf(invocation), invocation.args];
  const request = requestIn(invocation);
  const found = await service.diff(
    request
      ? { loop: request, id: projectOf(request) }
      : { loop: loopIn(invocation) ?? (await loopOfItem(service, id)), id },
  );
  if (invocation.options.json) return printJson(found);
  say(`${found.title}: ${HEADINGS[found.kind]}.`, 'bold');
  await printLines(diffLines(found));
}
