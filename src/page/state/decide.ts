// Sends each decision to the server, and words the message that follows.
import { listSome, plural } from '../../loop/format.js';
import type { CheckReport } from '../../run/decisions/decision-run.js';
import { Declined } from './action.js';
import { call } from './api.js';

/** What a decision is about. */
export interface Subject {
  loop: string;
  version: string | undefined;
  task?: string;
  hasSavedWork?: boolean;
  branch?: string;
  request?: string;
  schedule?: string;
  /** Its id in the inbox. */
  item?: string;
  /** The specs that approving would overwrite. */
  replaces?: string | null;
}

const failuresOf = (checks: CheckReport[]): string =>
  checks.flatMap(({ command, passed, output }) => (passed ? [] : `$ ${command}\n${output}`)).join('\n\n');

const warningsOf = (checks: CheckReport[], notes: string[]): string[] => [
  ...(failuresOf(checks) ? ['The checks fail now.'] : []),
  ...notes,
];

export async function retry({ loop, task, version }: Subject, fromRejected = false): Promise<string> {
  return (await call('retry', { loop, tasks: task ? [{ id: task, fromRejected }] : [], version })).message;
}

export async function answer(subject: Subject, text: string, { andRetry }: { andRetry: boolean }): Promise<string> {
  const { loop, task, version } = subject;
  const { isRunning } = await call('answer', { loop, task, text, version });
  if (subject.request) return `Answered. ${subject.request} goes on.`;
  if (!task) return 'Answered.';
  if (andRetry) {
    const started = await retry({ ...subject, version: undefined }, subject.hasSavedWork).catch((cause: Error) => {
      throw new Error(`Your answer is kept, but no run has started. ${cause.message}`, { cause });
    });
    return `Answered. ${started}`;
  }
  return isRunning ? `Answered. The running loop has it for ${task}.` : `Answered. The next run builds ${task}.`;
}

export async function accept({ loop, task = '', version }: Subject): Promise<string> {
  await call('accept', { loop, task, version });
  return `Accepted. ${task} lands if the checks still pass on it.`;
}

export async function undo({ loop, task = '', version }: Subject, reason: string): Promise<string> {
  const { reverted, dependants, checks, notes } = await call('undo', {
    loop,
    task,
    reason: reason || undefined,
    version,
  });
  if (reverted.length === 0)
    throw new Declined(`Nothing was changed, because the checks would fail without ${task}.`, failuresOf(checks));
  const built = dependants.flatMap(({ id, done }) => (done ? id : []));
  const staying = built.length > 0 ? [`These depend on it, and stay done: ${listSome(built)}.`] : [];
  return [`Reverted ${plural(reverted.length, 'commit')} of ${task}.`, ...staying, ...warningsOf(checks, notes)].join(
    ' ',
  );
}

export async function land({ loop, branch, version }: Subject): Promise<string> {
  const { landed, into, commits, checks, notes } = await call('land', { loop, branch, version });
  if (!landed && checks.length > 0)
    throw new Declined(`Nothing was changed, because the checks would fail with ${branch}.`, failuresOf(checks));
  if (!landed) return `Nothing was changed: ${into ?? 'HEAD'} has all of ${branch} already.`;
  return [`Landed ${plural(commits, 'commit')} of ${branch} in ${into ?? 'HEAD'}.`, ...warningsOf(checks, notes)].join(
    ' ',
  );
}

export const approve = async ({ loop, version, replaces }: Subject): Promise<string> =>
  (await call('approve', { loop, version, overwrite: Boolean(replaces) })).message;

export const trigger = async ({ loop, schedule = '', version }: Subject): Promise<string> =>
  (await call('trigger', { loop, schedule, version })).message;

export const drop = async ({ loop, version }: Subject): Promise<string> =>
  (await call('drop', { loop, version })).message;

export const clean = async ({ loop }: Subject): Promise<string> => (await call('clean', { loop })).message;

export async function dismiss({ loop, item = '' }: Subject): Promise<string> {
  await call('dismiss', { loop, ids: [item] });
  return 'Dismissed.';
}
