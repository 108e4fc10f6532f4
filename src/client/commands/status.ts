import { doingOf, placeInQueue } from '../../loop/status.js';
import { serviceOf } from '../context.js';
import { endingLines } from '../ending.js';
import type { Invocation } from '../invocation.js';
import type { Snapshot } from '../../service/cluster/snapshot.js';
import { print, printJson } from '../terminal.js';
import {
  askingLines,
  BASELINE_TEXT,
  howToReply,
  iterationLines,
  poolLines,
  progressText,
  pullRequestLines,
  questionLines,
  quotaLines,
  waitText,
  type Line,
} from '../views/status-text.js';

async function linesOf({ status, live }: Snapshot): Promise<Line[]> {
  const title: Line = [`${status.workflowId}: ${status.phase}, ${status.state}`, 'bold'];
  if (status.state === 'ended') return [title, ...(await endingLines(status)), ...quotaLines(status)];
  if (!status.startedAt) return [title, [BASELINE_TEXT]];
  const doing = status.current.map(({ seq, iteration, title: task, host, waitsFor }): Line => {
    const call = live.find((each) => each.seq === seq);
    const action = waitsFor ? `waiting for ${waitsFor}` : call && doingOf(call);
    return [
      `#${iteration} ${placeInQueue(status, seq) ?? 'running'}: ${task}${host ? ` (on ${host})` : ''}${action ? `\n   ${action}` : ''}`,
    ];
  });
  const notes = [waitText(status), howToReply(status)].flatMap((text): Line[] => (text ? [[text, 'yellow']] : []));
  return [
    title,
    [progressText(status)],
    ...quotaLines(status),
    ...status.recent.slice(-1).flatMap(iterationLines),
    ...doing,
    ...poolLines(status),
    ...questionLines(status),
    ...askingLines(status),
    ...pullRequestLines(status),
    ...notes,
  ];
}

export async function status(invocation: Invocation): Promise<void> {
  const snapshot = await serviceOf(invocation).status({ loop: invocation.args[0] });
  if (invocation.options.json) printJson({ ...snapshot.status, live: snapshot.live });
  else for (const line of await linesOf(snapshot)) print(...line);
}
