import { randomUUID } from 'node:crypto';
import { formatCost } from '../../loop/format.js';
import type { LoopStatus } from '../../loop/status.js';
import { runCommand } from '../gate/commands.js';
import type { Run } from '../run.js';

export type Channel = 'webhook' | 'command';

const WEBHOOK_TIMEOUT_MS = 10_000;
const SENT_FIELDS = [
  'workflowId',
  'run',
  'project',
  'phase',
  'state',
  'outcome',
  'reason',
  'wakeAt',
  'iterations',
  'costUsd',
  'costBasis',
  'tasks',
  'pullRequest',
] as const;

function messageFor(status: LoopStatus): Record<string, unknown> & { text: string } {
  const { project, phase, state, outcome, reason, wakeAt, tasks } = status;
  const asks = status.question ?? status.approval;
  const event = state === 'ended' ? 'ended' : asks ? 'needs-person' : 'waiting';
  const what = {
    ended: `ended ${outcome}: ${reason}`,
    'needs-person': `waits for ${reason}.`,
    waiting: `waits until ${wakeAt}: ${reason}`,
  };
  const text = `${project} (${phase}) ${what[event]} ${tasks.done}/${tasks.total} tasks done, ${formatCost(status)}.`;
  return { event, text, ...Object.fromEntries(SENT_FIELDS.map((field) => [field, status[field]])) };
}

/** Slack reads these three as markup, and `<!channel>` as a call to everyone. */
const escapeSlack = (text: string): string =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

/** Throws a plain error on failure, so that it is tried again. The URL is a secret and stays out of it. */
export async function notify(run: Run, channel: Channel, status: LoopStatus): Promise<void> {
  const { 'notify-url': url, 'notify-cmd': line, 'notify-format': format } = run.settings();
  const message = messageFor(status);
  if (channel === 'command' && line) {
    const env = { ...run.env, RALPH_EVENT: String(message.event), RALPH_MESSAGE: message.text };
    const command = { argv: ['/bin/sh', '-c', line], cwd: run.record.dir, env, stdin: `${JSON.stringify(message)}\n` };
    const { passed, how } = await runCommand(run, run.path('notices', randomUUID()), command, {
      stoppable: false,
      timeoutMs: 30_000,
    });
    if (!passed) throw new Error(`The notify command failed (${how}).`);
  }
  if (channel === 'webhook' && url) {
    const slack = format ? format === 'slack' : new URL(url).hostname === 'hooks.slack.com';
    const response = await fetch(url, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(slack ? { text: escapeSlack(message.text) } : message),
      signal: AbortSignal.timeout(WEBHOOK_TIMEOUT_MS),
    }).catch(() => null);
    await response?.body?.cancel();
    if (!response?.ok)
      throw new Error(`The webhook ${response ? `answered ${response.status}` : 'could not be reached'}.`);
  }
}
