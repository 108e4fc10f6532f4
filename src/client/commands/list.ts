import { clip, formatCost } from '../../loop/format.js';
import { REQUEST_QUEUE, worthListing } from '../../loop/request.js';
import { listLoops } from '../../service/cluster/directory.js';
import type { Invocation } from '../invocation.js';
import { contextOf, serviceOf } from '../context.js';
import { columns, print, printJson } from '../terminal.js';
import { requestsTable } from '../views/requests-text.js';

export async function list(invocation: Invocation): Promise<void> {
  const loops = await listLoops(await contextOf(invocation).connect(invocation));
  const { requests } = await serviceOf(invocation).requests();
  if (invocation.options.json) return printJson({ loops, requests });
  const others = loops.filter(
    ({ workflowId, run }) => run !== REQUEST_QUEUE && !requests.some((each) => each.workflowId === workflowId),
  );
  if (others.length + requests.length === 0) return print('No loops yet.');
  const rows = others.map((loop) => {
    const { workflowId, phase, state, outcome, tasks, current, reason } = loop;
    return [
      workflowId,
      phase,
      outcome ?? state,
      `${tasks.done}/${tasks.total}`,
      formatCost(loop),
      clip(current[0]?.title ?? reason ?? '', 50),
    ];
  });
  const tables = [
    rows.length > 0 && columns([['LOOP', 'PHASE', 'STATE', 'TASKS', 'SPEND', ''], ...rows]),
    requests.length > 0 && requestsTable(worthListing(requests)),
  ];
  print(tables.filter(Boolean).join('\n\n'));
}
