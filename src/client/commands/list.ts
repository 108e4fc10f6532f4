import { clip, formatCost } from '../../loop/format.js';
import { listLoops } from '../../service/cluster/directory.js';
import type { Invocation } from '../invocation.js';
import { contextOf } from '../context.js';
import { columns, print, printJson } from '../terminal.js';

export async function list(invocation: Invocation): Promise<void> {
  const loops = await listLoops(await contextOf(invocation).connect(invocation));
  if (invocation.options.json) return printJson({ loops });
  if (loops.length === 0) return print('No loops yet.');
  const rows = loops.map((loop) => {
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
  print(columns([['LOOP', 'PHASE', 'STATE', 'TASKS', 'SPEND', ''], ...rows]));
}
