// The host and the path in the address of a git remote.

export interface Address {
  host: string;
  /** The server's web address. That of an ssh remote is a guess. */
  origin: string;
  /** Such as `owner/name`, or `group/subgroup/name`. */
  path: string;
}

/** Null for a folder on this machine. */
export function addressOf(remote: string): Address | null {
  const scp = /^(?!\w+:\/\/)([^/:]{2,}):\/?(.*)$/.exec(remote);
  const written = scp ? `ssh://${scp[1]}/${scp[2]}` : remote;
  if (!URL.canParse(written)) return null;
  const { protocol, hostname, origin, pathname } = new URL(written);
  const path = pathname.replace(/^\/+|(\.git)?\/*$/g, '');
  if (!hostname || !path.includes('/')) return null;
  const host = hostname.toLowerCase();
  return { host, origin: protocol.startsWith('http') ? origin : `https://${host}`, path };
}

/** A server's web address from a variable, which may hold a bare host. */
export function serverIn(env: NodeJS.ProcessEnv, names: readonly string[]): string | null {
  const value = names.map((name) => env[name]?.trim()).find(Boolean) ?? '';
  const server = (value.includes('://') ? value : `https://${value}`).replace(/\/+$/, '');
  return URL.canParse(server) ? server : null;
}

/** A repository's web address. `server` counts for an ssh remote, whose address names no scheme, port or folder. */
export function webAddressOf(remote: string, server: string | null): string | null {
  const address = addressOf(remote);
  return address && `${server && !/^https?:/.test(remote) ? server : address.origin}/${address.path}`;
}
