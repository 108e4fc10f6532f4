// A worker's side of a call from another machine: who asks, whether they may, and the answer in sealed pages.
import { existsSync, rmSync, statSync } from 'node:fs';
import { ApplicationFailure } from '@temporalio/common';
import { listNames } from '../../host/files.js';
import { homePath, hostName } from '../../host/home.js';
import { writeRecord } from '../../host/records.js';
import { seal, unsealWithAny } from '../../host/seal.js';
import { RalphError, Refused } from '../../loop/errors.js';
import { lesserRole, type Person } from '../../loop/roles.js';
import { listLoops } from '../../run/store/paths.js';
import type { Target } from '../../runtime/target.js';
import type { SealedAsk, SealedReply } from '../../workflows/messages.js';
import type { RequestActivities } from '../../workflows/request.js';
import { listKeyHolders, type KeyHolder } from '../access/people.js';
import { CATALOGUE, isName } from '../catalogue.js';
import { Session } from '../cluster/session.js';
import type { Context } from '../context.js';
import { admit, perform } from '../perform.js';
import { redactFor } from '../projects/project.js';
import { Pages } from './pages.js';
import { requestSchema, type Page, type Request } from './protocol.js';

type Call = NonNullable<Request['call']>;

interface OpenAnswer {
  key: string;
  person: Person;
  pages: Pages;
  expiry: NodeJS.Timeout;
}

/** Allows for a caller's clock that differs from ours. */
const LONGEST_DELAY_MS = 10 * 60_000;
/** A reader may pause, as behind `less`. */
const UNREAD_MS = 10 * 60_000;
const MOST_OPEN = 100;
const MOST_KEYS = 200;

function identify({ sealed }: SealedAsk): { holder: KeyHolder; request: Request } | null {
  const holders = listKeyHolders();
  for (const each of Array.isArray(sealed) ? sealed.slice(0, MOST_KEYS) : []) {
    const opened = unsealWithAny(
      holders.map(({ key }) => key),
      each,
    );
    const [holder, request] = [
      holders.find(({ key }) => key === opened?.key),
      requestSchema.safeParse(opened?.message).data,
    ];
    if (holder && request?.host === hostName()) return { holder, request };
  }
  return null;
}

/** A page that a key's holder serves acts for whoever is signed in to it, and can do no more than either may. */
function personOf({ name, role }: KeyHolder, { onBehalfOf }: Call): Person {
  if (!onBehalfOf) return { name, role };
  return {
    name: role === 'owner' ? onBehalfOf.name : `${onBehalfOf.name} (through ${name})`,
    role: lesserRole(role, onBehalfOf.role),
  };
}

/** History keeps each sealed action, so a copy of one must do nothing. */
function useUp(id: string, atMs: number): void {
  const pathOf = (name: string): string => homePath('requests', name);
  if (existsSync(pathOf(id)) || Math.abs(Date.now() - atMs) > LONGEST_DELAY_MS)
    throw new Refused('Refused: that message was sent before, or the two clocks differ by more than 10 minutes.');
  for (const name of listNames(homePath('requests')))
    if (Date.now() - statSync(pathOf(name)).mtimeMs > 3 * LONGEST_DELAY_MS) rmSync(pathOf(name), { force: true });
  writeRecord(pathOf(id), atMs);
}

async function* answerCall(context: Context, id: string, { name, input: given, atMs }: Call): AsyncGenerator<unknown> {
  if (!isName(name)) throw new RalphError(`${hostName()} does not know "${name}". Upgrade ralph-client there.`);
  const input = admit(context.person, name, given);
  const { kind, reach } = CATALOGUE[name];
  if (!listLoops().includes(input.loop ?? '') && (reach !== 'all' || input.loop !== undefined))
    throw new RalphError(`No loop called "${input.loop}" has run on ${hostName()}.`);
  if (kind === 'action') useUp(id, atMs);
  yield* perform(context, name, input);
}

export function createRequestActivities(target: Target): RequestActivities {
  const open = new Map<string, OpenAnswer>();
  let session: Session | undefined;

  function drop(id: string): void {
    clearTimeout(open.get(id)?.expiry);
    open.get(id)?.pages.close();
    open.delete(id);
  }

  function begin(holder: KeyHolder, id: string, call: Call): void {
    const person = personOf(holder, call);
    const context = {
      person,
      place: { dir: homePath(), flags: {}, env: process.env },
      isAtPlace: false,
      connect: () => Promise.resolve((session ??= Session.at(target))),
    };
    const pages = new Pages(
      (say) => answerCall({ ...context, say }, id, call),
      (text) => redactFor((call.input as { loop?: unknown } | null)?.loop, text),
    );
    for (const oldest of open.keys()) if (open.size >= MOST_OPEN) drop(oldest);
    open.set(id, { key: holder.key, person, pages, expiry: setTimeout(() => drop(id), UNREAD_MS).unref() });
  }

  async function answerRequest(ask: SealedAsk): Promise<SealedReply> {
    const found = identify(ask);
    if (!found) return null;
    const { holder, request } = found;
    const { id, page, call } = request;
    if (call && !open.has(id)) begin(holder, id, call);
    const answer = open.get(id);
    if (answer?.key !== holder.key || answer.pages.next !== page)
      throw ApplicationFailure.nonRetryable(
        `The worker on ${hostName()} was restarted, or dropped the answer. Look again.`,
      );
    answer.pages.next++;
    answer.expiry.refresh();
    const reply: Page = { id, page, role: answer.person.role, ...(await answer.pages.read()) };
    if (reply.isLast) drop(id);
    const isAction = call && isName(call.name) && CATALOGUE[call.name].kind === 'action';
    return { ...(isAction && { by: answer.person.name, askedTo: call.name }), sealed: seal(holder.key, reply) };
  }

  return { answerRequest };
}
