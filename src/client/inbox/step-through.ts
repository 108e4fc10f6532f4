// The inbox in a terminal: one item at a time, with its diff, and a key for each action.
import { createInterface } from 'node:readline';
import { Git } from '../../host/git/git.js';
import { messageOf } from '../../loop/errors.js';
import { plural } from '../../loop/format.js';
import type { InboxItem } from '../../run/report/inbox-item.js';
import { dismiss } from '../../run/store/decisions.js';
import type { Retry } from '../commands/retry.js';
import type { Invocation } from '../invocation.js';
import { print, printLines, say, type Style } from '../terminal.js';
import { itemLines } from '../views/inbox-text.js';
import { takeKeyboard } from '../views/keyboard.js';
import type { Line } from '../views/status-text.js';

interface Action {
  key: string;
  label: string;
  /** Resolves to false if the item is still to be settled. */
  run: () => Promise<unknown>;
}

/** By loop. They start together at the end, since a running loop would be in the way of a second retry. */
type Retries = Map<string, Retry[]>;

const DIFF_LINES = 30;
const QUIT_KEYS = ['q', '\x03', '\x04'];
const NEXT_KEYS = ['n', ' '];
const DIFF_STYLES: Record<string, Style> = { '+': 'green', '-': 'red', '@': 'cyan' };

const sayError = (error: unknown): void => say(`error: ${messageOf(error)}`, 'red');

function nextKey(): Promise<string> {
  return new Promise((resolve) => {
    const release = takeKeyboard((input) => {
      release?.();
      resolve(input.charAt(0).toLowerCase());
    });
    if (!release) resolve('q');
  });
}

/** Null if the person gives up with Ctrl+C or Ctrl+D. */
function askLine(prompt: string): Promise<string | null> {
  const input = createInterface({ input: process.stdin, output: process.stdout });
  return new Promise<string | null>((resolve) => {
    input.once('SIGINT', () => (print(''), resolve(null)));
    input.once('close', () => resolve(null)).question(prompt, (line) => resolve(line.trim()));
  }).finally(() => input.close());
}

async function diffOf({ dir, commits, ref, branch }: InboxItem, env: NodeJS.ProcessEnv): Promise<Line[]> {
  const shown = branch ? ['--reverse', '--no-merges', `HEAD..refs/heads/${branch}`] : ref ? [ref] : commits;
  if (shown.length === 0) return [];
  const flags = ['--stat', '--patch', '--no-color', '--no-ext-diff', '--no-show-signature', '--format=%h %s'];
  const { ok, stdout } = await new Git(dir, env).attempt(['show', ...flags, ...shown, '--']);
  return ok ? stdout.split('\n').map((line) => [`  ${line}`, DIFF_STYLES[line.charAt(0)] ?? 'dim']) : [];
}

function actionsFor(item: InboxItem, { env }: Invocation, retries: Retries): Action[] {
  const { kind, workflowId, dir, task, ref, commits, replies } = item;
  const asked = (args: string[], options = {}): Invocation => ({ args, options, flags: {}, dir, env });
  const ids = task ? [task.id] : [];
  const answer = async (): Promise<unknown> => {
    const text = await askLine('Your answer: ');
    return text
      ? (await import('../commands/answer.js')).answer(asked([text], { task: task?.id, loop: workflowId }))
      : false;
  };
  const retry = (how: Partial<Retry> = {}): Promise<unknown> => {
    const wanted = ids.map((id) => ({ id, fromRejected: false, accept: false, ...how }));
    retries.set(workflowId, [...(retries.get(workflowId) ?? []), ...wanted]);
    return Promise.resolve(print('That starts when you leave the inbox.'));
  };
  const undo = async (): Promise<unknown> => {
    const reason = await askLine('Why? The agent is told (Enter for no reason, Ctrl+C to keep the work): ');
    return reason !== null && (await import('../commands/undo.js')).undo(asked([...ids, ...(reason ? [reason] : [])]));
  };
  const land = async (): Promise<unknown> => (await import('../commands/land.js')).land(asked([item.branch ?? '']));
  const clean = async (): Promise<unknown> => (await import('../commands/clean.js')).clean(asked([]));
  const approve = async (): Promise<unknown> => (await import('../commands/control.js')).approve(asked([]));
  const trigger = async (): Promise<unknown> =>
    (await import('../commands/schedule.js')).trigger(asked([item.schedule ?? '']));
  const isHeld = kind === 'question' || kind === 'set-aside' || kind === 'held';
  const actions: (Action | false)[] = [
    (isHeld || replies.includes('answer')) && { key: 'a', label: 'answer', run: answer },
    replies.includes('approve') && { key: 'y', label: 'approve', run: approve },
    kind === 'branch' && { key: 'y', label: 'land', run: land },
    kind === 'old-runs' && { key: 'y', label: 'clean', run: clean },
    kind === 'held' && { key: 'y', label: 'accept', run: () => retry({ accept: true }) },
    (isHeld || kind === 'run') && { key: 'r', label: 'retry', run: () => retry() },
    isHeld && ref !== null && { key: 'k', label: 'retry from the kept work', run: () => retry({ fromRejected: true }) },
    kind === 'schedule' && { key: 'r', label: 'run it now', run: trigger },
    commits.length > 0 && { key: 'u', label: 'undo', run: undo },
    { key: 'd', label: 'dismiss', run: () => Promise.resolve(dismiss(workflowId, [item.id])) },
  ];
  return actions.filter((action) => action !== false);
}

async function visit(item: InboxItem, invocation: Invocation, retries: Retries): Promise<'settled' | 'left' | 'quit'> {
  const diff = await diffOf(item, invocation.env);
  await printLines([...itemLines(item), ...(diff.length > 0 ? [[''] as Line] : []), ...diff.slice(0, DIFF_LINES)]);
  const whole: Action = {
    key: 'v',
    label: `whole diff (${diff.length} lines)`,
    run: () => printLines(diff).then(() => false),
  };
  const actions = [...actionsFor(item, invocation, retries), ...(diff.length > DIFF_LINES ? [whole] : [])];
  for (;;) {
    print([...actions.map(({ key, label }) => `[${key}] ${label}`), '[n] next', '[q] quit'].join('  '), 'bold');
    const key = await nextKey();
    if (QUIT_KEYS.includes(key)) return 'quit';
    if (NEXT_KEYS.includes(key)) return 'left';
    const action = actions.find((each) => each.key === key);
    try {
      if (action && (await action.run()) !== false) return 'settled';
    } catch (error) {
      sayError(error);
    }
  }
}

export async function stepThrough(items: InboxItem[], invocation: Invocation): Promise<void> {
  print('\nPress Enter to go through them with their diffs, or q to quit.', 'bold');
  if (QUIT_KEYS.includes(await nextKey())) return;
  const retries: Retries = new Map();
  let settled = 0;
  for (const [index, item] of items.entries()) {
    print(`\n${index + 1} of ${items.length}`, 'dim');
    const result = await visit(item, invocation, retries);
    if (result === 'quit') break;
    if (result === 'settled') settled++;
  }
  for (const [loop, wanted] of retries) {
    const { retryTasks } = await import('../commands/retry.js');
    print('');
    await retryTasks({ ...invocation, options: { loop, detach: true } }, wanted).catch(sayError);
  }
  print(`\nSettled ${settled} of ${plural(items.length, 'item')}.`, 'bold');
}
