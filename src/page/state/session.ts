// Who is signed in, and what they may do on each machine.
import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import { hostOf } from '../../loop/command-line.js';
import { allows } from '../../loop/roles.js';
import type { Output } from '../../service/service.js';
import { call, token } from './api.js';
import type { Query } from './query.js';

/** Every screen has the inbox, for its count and for the state of the machines. */
export const InboxContext = createContext<Query<Output<'inbox'>>>({ data: null, error: null });

export function useMayDecide(loop: string): boolean {
  const machines = useContext(InboxContext).data?.machines ?? [];
  return allows(machines.find(({ name }) => name === hostOf(loop))?.role ?? 'view', 'decide');
}

/** The machine of a project, if it is not the one that serves the page. */
export function useOtherHost(loop: string): string | null {
  const own = useContext(InboxContext).data?.machines.find(({ isThis }) => isThis);
  return own && own.name !== hostOf(loop) ? hostOf(loop) : null;
}

function describeBrowser(): string {
  const named = (names: string[]): string | undefined => names.find((name) => navigator.userAgent.includes(name));
  const browser = named(['Firefox', 'Edg', 'Chrome', 'Safari'])?.replace('Edg', 'Edge') ?? 'A browser';
  const system = named(['iPhone', 'iPad', 'Android', 'Mac', 'Windows', 'Linux']);
  return system ? `${browser} on ${system}` : browser;
}

export async function signIn(proof: { code: string } | { key: string }): Promise<void> {
  token.set((await call('signIn', { ...proof, label: describeBrowser() })).token);
}
