import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { writePrivate } from '../../host/files.js';
import { fetchThroughProxy } from '../../host/http.js';
import { describeEvidence } from '../../loop/evidence.js';
import { formatCost } from '../../loop/format.js';
import type { LoopStatus } from '../../loop/status.js';
import { runToEnd, shellArgv } from '../exec/command.js';
import { commandLine } from '../../loop/command-line.js';
import { pageLinks } from '../../loop/page-links.js';
import { nextStepsOf } from '../report/next-steps.js';
import { readRequest } from '../requests/request-record.js';
import { readPageAddress, widestOrigin } from '../store/page-address.js';
import { checkName, checkoutPath } from '../store/paths.js';
import type { Run } from '../store/run.js';
import type { NotifySettings } from '../store/schedules.js';

export type Channel = 'webhook' | 'command';

const WEBHOOK_TIMEOUT_MS = 10_000;
const COMMAND_TIMEOUT_MS = 30_000;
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
  'evidence',
  'flags',
  'pullRequest',
] as const;

type Message = Record<string, unknown> & { text: string };

function describe(status: LoopStatus): Message {
  const fields = Object.fromEntries(SENT_FIELDS.map((field) => [field, status[field]]));
  const request = readRequest(status.workflowId)?.name;
  const subject = `${status.project}${request ? `, request ${request}` : ''} (${status.phase})`;
  const [asked] = status.questions ?? [];
  if (asked) {
    const about = request ? [request] : ['--loop', status.workflowId, '--task', asked.task];
    const accept = commandLine('retry', asked.task, '--loop', status.workflowId, '--accept');
    const text =
      asked.isStrict && !request
        ? `${subject} has set aside "${asked.title}": ${asked.text} Accept it with: ${accept}`
        : `${subject} asks about "${asked.title}": ${asked.text} Reply with: ${commandLine('answer', ...about, 'TEXT')}`;
    return { event: 'needs-person', text, ...fields, task: asked.task, question: asked.text };
  }
  const { state, outcome, reason, wakeAt, tasks } = status;
  const asks = status.question ?? status.approval;
  const event = state === 'ended' ? 'ended' : asks ? 'needs-person' : 'waiting';
  const what = {
    ended: `ended ${outcome}: ${reason}`,
    'needs-person': `waits for ${reason}.`,
    waiting: `waits until ${wakeAt}: ${reason}`,
  };
  const evidence = describeEvidence(status);
  const text = `${subject}${evidence && ` [${evidence}]`} ${what[event]} ${tasks.done}/${tasks.total} tasks done, ${formatCost(status)}.`;
  return { event, text, ...fields };
}

/** A task's question names its command already. A project that cannot be read must not stop the notification. */
async function withNextStep(message: Message, { workflowId, questions }: LoopStatus): Promise<Message> {
  if (questions?.length || message.event === 'waiting') return message;
  const [step] = await nextStepsOf(workflowId, { wholeNames: true }).catch(() => []);
  return step ? { ...message, text: `${message.text} Next: ${step.command}` } : message;
}

function screenFor({ workflowId, run, questions, question, approval }: LoopStatus): string {
  if (questions?.[0]) return pageLinks.task(workflowId, questions[0].task);
  if (question ?? approval) return pageLinks.waiting(workflowId);
  return run ? pageLinks.run(workflowId, run) : pageLinks.inbox();
}

/** It has a link once the page has been served from this home. */
async function messageFor(status: LoopStatus): Promise<Message> {
  const [message, address] = [await withNextStep(describe(status), status), readPageAddress()];
  if (!address) return { ...message, link: null };
  const link = `${widestOrigin(address)}/${screenFor(status)}`;
  return { ...message, text: `${message.text}\n${link}`, link };
}

/** Slack reads these three as markup, and `<!channel>` as a call to everyone. */
const escapeSlack = (text: string): string =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

interface Sender {
  settings: NotifySettings;
  env: NodeJS.ProcessEnv;
  /** The project, and a folder for the command's logs. */
  dir: string;
  logDir: string;
}

export const senderOf = (run: Run): Sender => ({
  settings: run.settings(),
  env: run.env,
  dir: run.record.dir,
  logDir: run.path('notices'),
});

/** For a job that has no run's folder. */
export const senderOfJob = (run: Run): Sender => ({ ...senderOf(run), logDir: checkoutPath(run.ref.loop, 'notices') });

/** Throws a plain error on failure, so that it is tried again. The URL is a secret and stays out of it. */
export async function notify(
  { settings, env, dir, logDir }: Sender,
  channel: Channel,
  status: LoopStatus,
): Promise<void> {
  const { 'notify-url': url, 'notify-cmd': line, 'notify-format': format } = settings;
  const message = await messageFor(status);
  // A workflow that continues as new forgets which questions it has passed on.
  const [asked] = status.questions ?? [];
  const receipt = asked && join(logDir, checkName(`question-${status.phase}-${asked.seq}-${channel}`));
  if (receipt && existsSync(receipt)) return;
  if (channel === 'command' && line) {
    const { passed, how } = await runToEnd(join(logDir, randomUUID()), {
      argv: shellArgv(line),
      // That the project's folder is gone may be the very news.
      cwd: existsSync(dir) ? dir : '/',
      env: { ...env, RALPH_EVENT: String(message.event), RALPH_MESSAGE: message.text },
      stdin: `${JSON.stringify(message)}\n`,
      timeoutMs: COMMAND_TIMEOUT_MS,
    });
    if (!passed) throw new Error(`The notify command failed (${how}).`);
  }
  if (channel === 'webhook' && url) {
    const slack = format ? format === 'slack' : new URL(url).hostname === 'hooks.slack.com';
    const response = await fetchThroughProxy(
      url,
      {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify(slack ? { text: escapeSlack(message.text) } : message),
        signal: AbortSignal.timeout(WEBHOOK_TIMEOUT_MS),
      },
      env,
    ).catch(() => null);
    await response?.body?.cancel();
    if (!response?.ok)
      throw new Error(`The webhook ${response ? `answered ${response.status}` : 'could not be reached'}.`);
  }
  if (receipt) writePrivate(receipt, '');
}
