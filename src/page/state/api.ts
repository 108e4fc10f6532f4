// Calls to the server that served this page. No link or setting can name another.
import type { Input, Name } from '../../service/catalogue.js';
import type { Output } from '../../service/service.js';
import type { OwnCalls, Reply } from '../../web/api.js';
import { Store } from './store.js';

export type CallName = Name | keyof OwnCalls;
export type InputOf<N extends CallName> = N extends Name ? Input<N> : Record<string, string>;
export type OutputOf<N extends CallName> = N extends Name ? Output<N> : N extends keyof OwnCalls ? OwnCalls[N] : never;

const TOKEN_ITEM = 'token';

export const token = new Store(localStorage.getItem(TOKEN_ITEM));
token.listen(() => (token.value ? localStorage.setItem(TOKEN_ITEM, token.value) : localStorage.removeItem(TOKEN_ITEM)));

/** When the server stopped answering, or null while it does. */
export const offlineSince = new Store<string | null>(null);

export class CallError extends Error {
  constructor(
    readonly kind: 'outdated' | 'away' | 'failed' | 'offline',
    message: string,
  ) {
    super(message);
  }
}

export async function call<N extends CallName>(name: N, input: InputOf<N>, signal?: AbortSignal): Promise<OutputOf<N>> {
  const sentToken = token.value;
  const headers = { 'content-type': 'application/json', authorization: `Bearer ${sentToken}` };
  let reply: Reply;
  try {
    const response = await fetch(`/api/${name}`, { method: 'POST', headers, body: JSON.stringify(input), signal });
    // A tunnel whose far end is gone answers with a page of its own, which fails here.
    reply = (await response.json()) as Reply;
    if (response.status === 401 && name !== 'signIn' && token.value === sentToken) token.set(null);
  } catch (error) {
    if ((error as Error).name !== 'AbortError') offlineSince.set(offlineSince.value ?? new Date().toISOString());
    throw new CallError('offline', "The page's server does not answer.");
  }
  offlineSince.set(null);
  if ('error' in reply) throw new CallError(reply.error.kind, reply.error.message);
  return reply.value as OutputOf<N>;
}
