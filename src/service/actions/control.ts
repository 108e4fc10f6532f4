// The actions that send one message to a running loop.
import type { Input, ProjectInput } from '../catalogue.js';
import type { LoopHandle } from '../cluster/loop-handle.js';
import { reachLoop } from '../cluster/reach.js';
import type { Context } from '../context.js';
import { requestNamed } from '../projects/names.js';
import { ifCurrent } from './current.js';
import { checkText } from './text.js';

export interface Sent {
  workflowId: string;
  message: string;
}

async function send(
  context: Context,
  loop: string | undefined,
  act: (handle: LoopHandle) => Promise<void>,
  message: string,
): Promise<Sent> {
  const handle = await reachLoop(context, loop);
  await act(handle);
  return { workflowId: handle.name, message };
}

export async function stop(context: Context, { loop, now = false }: Input<'stop'>): Promise<Sent> {
  const request = requestNamed(loop);
  const unqueued = request && (await (await import('../requests/decide.js')).stopRequest(context, request));
  if (unqueued) return unqueued;
  const message = now ? 'Stopping now. The work so far is kept.' : 'Stopping after the current iteration.';
  return send(context, loop, (handle) => handle.stop({ now }), message);
}

export const pause = (context: Context, { loop }: Input<'pause'>): Promise<Sent> =>
  send(context, loop, (handle) => handle.pause(), 'Pausing after the current iteration.');

export const resume = (context: Context, { loop }: Input<'resume'>): Promise<Sent> =>
  send(context, loop, (handle) => handle.resume(), 'Going on.');

export async function steer(context: Context, { loop, text, id }: ProjectInput<'steer'>): Promise<Sent> {
  const request = { kind: 'steer', text: checkText('guidance', text) } as const;
  const kept =
    requestNamed(loop) && (await (await import('../requests/decide.js')).steerRequest(context, loop, request.text));
  if (kept) return kept;
  return send(
    context,
    loop,
    (handle) => handle.order(request, { by: context.person.name, id }),
    'That goes into the next prompt.',
  );
}

export function set(context: Context, { loop, values }: ProjectInput<'set'>): Promise<Sent> {
  const pairs = Object.entries(values).map(([key, value]) => `${key}=${value}`);
  return send(
    context,
    loop,
    (handle) => handle.order({ kind: 'set', values }, { by: context.person.name }),
    `Set ${pairs.join(', ')}.`,
  );
}

export async function approve(context: Context, input: ProjectInput<'approve'>): Promise<Sent> {
  const { loop, overwrite = false, version } = input;
  let gate: string | undefined;
  async function versionNow(): Promise<string | null> {
    const wait = (await import('../../run/report/waiting.js')).waitOf(loop);
    gate = wait?.gate?.id;
    return wait?.version ?? null;
  }
  return ifCurrent({ loop, version }, { name: 'what waited for approval', versionNow }, () =>
    send(
      context,
      loop,
      (handle) => handle.order({ kind: 'approve', overwrite, gate }, { by: context.person.name }),
      'Approved.',
    ),
  );
}
