// Asks another machine's worker. Each page of the answer is one short workflow, whose history holds only sealed text.
import { randomUUID } from 'node:crypto';
import { WorkflowFailedError } from '@temporalio/client';
import { taskQueueOf } from '../../host/home.js';
import { seal, unsealWithAny } from '../../host/seal.js';
import { messageOf, RalphError, UsageError } from '../../loop/errors.js';
import type { Role } from '../../loop/roles.js';
import { GROUPS } from '../../settings/table.js';
import { QUERY_PREFIX, WORKFLOWS, type SealedAsk, type SealedReply } from '../../workflows/messages.js';
import { CATALOGUE, type Name } from '../catalogue.js';
import type { Session } from '../cluster/session.js';
import type { Context } from '../context.js';
import { MachineAway, needsKey } from './machine.js';
import { isOff, noteSilence } from './machines.js';
import { errorOf, type Line, type Page, type Request } from './protocol.js';

/** A request that no worker has taken by then is dropped, so it cannot take effect when the machine is back. */
const PAGE_TIMEOUT_MS = 15_000;
const LONGEST_REQUEST = 100_000;

const isOffText = (host: string): string => `${host} is off, or its worker does not answer.`;

/** How the caller reaches the cluster is no setting of the run there. */
function withoutConnection(input: { settings?: object }): object {
  if (!input.settings) return input;
  return {
    ...input,
    settings: Object.fromEntries(Object.entries(input.settings).filter(([key]) => !(key in GROUPS.Connection))),
  };
}

async function fetchPage(session: Session, keys: string[], name: Name, request: Request): Promise<Page> {
  const { host, id, page } = request;
  const isAction = CATALOGUE[name].kind === 'action';
  const workflowId = `${isAction && page === 0 ? 'action' : QUERY_PREFIX}@${host}/${id}-${page}`;
  const ask: SealedAsk = { sealed: keys.map((key) => seal(key, request)) };
  let reply: SealedReply;
  try {
    const options = {
      workflowId,
      taskQueue: taskQueueOf(host),
      staticSummary: name,
      workflowExecutionTimeout: PAGE_TIMEOUT_MS,
    };
    reply = (await session.within(
      (client) => client.workflow.execute(WORKFLOWS.request, { ...options, args: [ask] }),
      2 * PAGE_TIMEOUT_MS,
    )) as SealedReply;
  } catch (cause) {
    const doubt = isAction ? ' Look whether it took effect before you try again.' : '';
    if (!(cause instanceof WorkflowFailedError))
      throw new MachineAway(
        'unreachable',
        `Temporal at ${session.target.address} does not answer: ${messageOf(cause)}.${doubt}`,
      );
    if (cause.cause?.name !== 'TimeoutFailure') throw new RalphError(messageOf(cause), { cause });
    await noteSilence(session, host);
    throw new MachineAway('off', `${isOffText(host)}${doubt}`);
  }
  if (!reply) throw new MachineAway('no-key', `Refused: ${host} knows none of your keys. ${needsKey(host)}`);
  const opened = unsealWithAny<Page>(keys, reply.sealed)?.message;
  if (opened?.id !== id || opened.page !== page) throw new RalphError(`The answer did not come from ${host}.`);
  return opened;
}

/** Yields what `perform` yields there. */
export async function* askMachine(
  context: Context,
  host: string,
  name: Name,
  input: object,
  onRole?: (role: Role) => void,
): AsyncGenerator<unknown> {
  const session = await context.connect(context.place);
  const keys = session.keysFor(host);
  if (await isOff(session, host)) throw new MachineAway('off', isOffText(host));
  const { name: who, role } = context.person;
  const call = {
    name,
    input: withoutConnection(input),
    atMs: Date.now(),
    onBehalfOf: role === 'owner' ? undefined : { name: who, role },
  };
  if (Buffer.byteLength(JSON.stringify(call)) > LONGEST_REQUEST)
    throw new UsageError(`A message to another machine may have ${LONGEST_REQUEST} bytes.`);

  const id = randomUUID();
  let partial = '';
  for (let page = 0, isLast = false; !isLast; page++) {
    const fetched = await fetchPage(session, keys, name, { host, id, page, call: page === 0 ? call : undefined });
    onRole?.(fetched.role);
    isLast = fetched.isLast;
    const lines = fetched.text.split('\n');
    lines[0] = partial + lines[0];
    partial = lines.pop() ?? '';
    for (const line of lines.map((text) => JSON.parse(text) as Line)) {
      if ('error' in line) throw errorOf(line.error);
      if ('said' in line) context.say(line.said);
      else yield line.value;
    }
  }
}
