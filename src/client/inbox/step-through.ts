// The inbox in a terminal: one item at a time, with its diff, and a key for each action.
import { createInterface } from 'node:readline';
import { messageOf } from '../../loop/errors.js';
import { plural } from '../../loop/format.js';
import type { InboxItem } from '../../run/report/inbox-item.js';
import type { Retry } from '../../service/actions/retry.js';
import { offersOf, type Offer } from '../../service/offers.js';
import { serviceOf } from '../context.js';
import type { Invocation } from '../invocation.js';
import { print, printLines, say } from '../terminal.js';
import { diffLines } from '../views/diff-text.js';
import { itemLines } from '../views/inbox-text.js';
import { takeKeyboard } from '../views/keyboard.js';
import type { Line } from '../views/status-text.js';

interface Action {
  key: string;
  label: string;
  /** Resolves to false if the item is still to be decided. */
  run: () => Promise<unknown>;
}

/** By loop. They start together at the end, since a running loop would be in the way of a second retry. */
type Retries = Map<string, Retry[]>;

const DIFF_LINES = 30;
const QUIT_KEYS = ['q', '\x03', '\x04'];
const NEXT_KEYS = ['n', ' '];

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

async function diffOf({ workflowId: loop, task, branch }: InboxItem, invocation: Invocation): Promise<Line[]> {
  const id = branch ?? task?.id;
  const diff = id && (await serviceOf(invocation).diff({ loop, id }).catch(sayError));
  return diff && diff.changes.length > 0 ? diffLines(diff).map(([text, style]) => [`  ${text}`, style]) : [];
}

function actionsFor(item: InboxItem, invocation: Invocation, retries: Retries): Action[] {
  const { workflowId: loop, task } = item;
  const [service, version] = [serviceOf(invocation), item.version ?? undefined];
  const asked = (args: string[], options = {}): Invocation => ({
    ...invocation,
    args,
    options: { ...options, loop },
    version,
  });
  const tell = ({ message }: { message: string }): void => print(message);
  const ids = task ? [task.id] : [];
  const answer = async (): Promise<unknown> => {
    const text = await askLine('Your answer: ');
    return text ? (await import('../commands/answer.js')).answer(asked([text], { task: task?.id })) : false;
  };
  const retry = (how: Partial<Retry> = {}): Promise<unknown> => {
    retries.set(loop, [...(retries.get(loop) ?? []), ...ids.map((id) => ({ id, ...how }))]);
    return Promise.resolve(print('That starts when you leave the inbox.'));
  };
  const undo = async (): Promise<unknown> => {
    const reason = await askLine('Why? The agent is told (Enter for no reason, Ctrl+C to keep the work): ');
    return reason !== null && (await import('../commands/undo.js')).undo(asked([...ids, ...(reason ? [reason] : [])]));
  };
  const land = async (): Promise<unknown> => (await import('../commands/land.js')).land(asked([item.branch ?? '']));
  const actions: Record<Offer, Action> = {
    answer: { key: 'a', label: 'answer', run: answer },
    approve: { key: 'y', label: 'approve', run: () => service.approve({ loop, version }).then(tell) },
    land: { key: 'y', label: 'land', run: land },
    clean: { key: 'y', label: 'clean', run: () => service.clean({ loop }).then(tell) },
    accept: { key: 'y', label: 'accept', run: () => retry({ accept: true }) },
    retry: { key: 'r', label: 'retry', run: () => retry() },
    'retry-from-saved': { key: 'k', label: 'retry from the saved work', run: () => retry({ fromRejected: true }) },
    trigger: {
      key: 'r',
      label: 'run it now',
      run: () => service.trigger({ loop, schedule: item.schedule ?? '', version }).then(tell),
    },
    undo: { key: 'u', label: 'undo', run: undo },
    drop: { key: 'x', label: 'drop', run: () => service.drop({ loop, version }).then(tell) },
    dismiss: { key: 'd', label: 'dismiss', run: () => service.dismiss({ loop, ids: [item.id] }) },
  };
  // The keys keep one order, whatever the item.
  const offers = offersOf(item);
  return Object.entries(actions).flatMap(([offer, action]) => (offers.includes(offer as Offer) ? action : []));
}

async function visit(item: InboxItem, invocation: Invocation, retries: Retries): Promise<'decided' | 'left' | 'quit'> {
  const diff = await diffOf(item, invocation);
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
      if (action && (await action.run()) !== false) return 'decided';
    } catch (error) {
      sayError(error);
    }
  }
}

export async function stepThrough(items: InboxItem[], invocation: Invocation): Promise<void> {
  print('\nPress Enter to go through them with their diffs, or q to quit.', 'bold');
  if (QUIT_KEYS.includes(await nextKey())) return;
  const retries: Retries = new Map();
  let decided = 0;
  for (const [index, item] of items.entries()) {
    print(`\n${index + 1} of ${items.length}`, 'dim');
    const result = await visit(item, invocation, retries);
    if (result === 'quit') break;
    if (result === 'decided') decided++;
  }
  for (const [loop, wanted] of retries) {
    const { retryTasks } = await import('../commands/retry.js');
    print('');
    await retryTasks({ ...invocation, options: { loop, detach: true } }, wanted).catch(sayError);
  }
  print(`\nDecided ${decided} of ${plural(items.length, 'item')}.`, 'bold');
}
