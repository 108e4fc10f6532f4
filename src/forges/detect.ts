// Which forge a remote is on.
import { fetchThroughProxy } from '../host/http.js';
import { addressOf, serverIn, type Address } from './address.js';
import { DEFAULT_FORGE, FORGE_NAMES, FORGES, type ForgeEntry, type ForgeName } from './registry.js';

const PROBE_TIMEOUT_MS = 10_000;

function isNamedIn(
  env: NodeJS.ProcessEnv,
  { servers }: ForgeEntry,
  remote: string,
  { host, origin }: Address,
): boolean {
  const server = serverIn(env, servers);
  if (!server) return false;
  return /^https?:/.test(remote) ? new URL(server).host === new URL(origin).host : new URL(server).hostname === host;
}

/** Only a forge whose token is set is looked for, and the token is not sent. */
async function answersAs(env: NodeJS.ProcessEnv, { tokens, probe }: ForgeEntry, { origin }: Address): Promise<boolean> {
  if (!probe || !tokens.some((name) => env[name])) return false;
  try {
    const response = await fetchThroughProxy(
      origin + probe.path,
      { signal: AbortSignal.timeout(PROBE_TIMEOUT_MS) },
      env,
    );
    return probe.shows.test(`${[...response.headers.keys()].join()} ${await response.text()}`);
  } catch {
    return false;
  }
}

/** By the variable that names its server, then by its host's name, then by how it answers. */
export async function detectForge(remote: string, env: NodeJS.ProcessEnv): Promise<ForgeName> {
  const address = addressOf(remote);
  if (!address) return DEFAULT_FORGE;
  const known =
    FORGE_NAMES.find((name) => isNamedIn(env, FORGES[name], remote, address)) ??
    FORGE_NAMES.find((name) => FORGES[name].hosts.test(address.host));
  if (known) return known;
  for (const name of FORGE_NAMES) if (await answersAs(env, FORGES[name], address)) return name;
  return DEFAULT_FORGE;
}
