// Chooses the Temporal CLI whose server fits this home's database. A server never migrates its SQLite file.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { findProgram } from '../host/install.js';
import { isOlder } from '../host/package.js';
import { messageOf, RalphError } from '../loop/errors.js';
import { databasePath, hasTable, readMaker, type Server } from './database.js';
import { installPinned, PINNED, pinnedPath } from './pinned.js';

const VERSION_TIMEOUT_MS = 30_000;
/** A server from this version on hangs on a file without this table. */
const LATEST_TABLE = { name: 'task_queues_v2', since: '1.29' };

const pinnedServer = (): Server => ({ path: pinnedPath(), version: PINNED.server });

/** conda-forge's build calls itself 0.0.0-DEV, so only the server's own version tells. */
export function serverAt(path: string, env: NodeJS.ProcessEnv): Server {
  if (path === pinnedPath()) return pinnedServer();
  const { stdout } = spawnSync(path, ['--version'], { env, encoding: 'utf8', timeout: VERSION_TIMEOUT_MS });
  return { path, version: /Server (\d+\.\d+)/.exec(stdout ?? '')?.[1] ?? null };
}

function findServer(name: string, env: NodeJS.ProcessEnv): Server | null {
  const path = findProgram(name, env);
  return path === null ? null : serverAt(path, env);
}

export function namedServer(env: NodeJS.ProcessEnv): string | null {
  if (!env.RALPH_TEMPORAL_BIN) return null;
  const path = findProgram(env.RALPH_TEMPORAL_BIN, env);
  if (!path) throw new RalphError(`RALPH_TEMPORAL_BIN: ${env.RALPH_TEMPORAL_BIN} is not an executable file.`);
  return path;
}

function fitsDatabase({ version }: Server): boolean {
  if (!version || !existsSync(databasePath())) return true;
  const made = readMaker()?.version;
  if (made) return version === made;
  // A file too damaged to show any table is for the server to report.
  return isOlder(version, LATEST_TABLE.since) || hasTable(LATEST_TABLE.name) || !hasTable('namespaces');
}

function mismatch({ path, version }: Server): RalphError {
  const made = readMaker()?.version ?? `older than ${LATEST_TABLE.since}`;
  return new RalphError(
    `${databasePath()} was made by Temporal server ${made}, and ${path} holds server ${version}, which cannot use it. ` +
      'Set RALPH_TEMPORAL_BIN to the Temporal CLI that made it. Or move that file away to begin a new one: ' +
      'commits and ledgers are kept, and schedules must be created again.',
  );
}

/** The server to run; null if that is the pinned one, and it is not installed yet. */
export function chooseServer(env: NodeJS.ProcessEnv): Server | null {
  const named = namedServer(env);
  if (named) {
    const server = serverAt(named, env);
    if (!fitsDatabase(server)) throw mismatch(server);
    return server;
  }
  const pinnedFits = fitsDatabase(pinnedServer());
  if (pinnedFits && findProgram(pinnedPath(), env)) return pinnedServer();
  // Another serves if it made this home, or holds the very server that would be installed.
  const others = [readMaker()?.path, 'temporal'].flatMap((name) => (name && findServer(name, env)) || []);
  const serves = (server: Server): boolean =>
    existsSync(databasePath()) ? server.version !== null && fitsDatabase(server) : server.version === PINNED.server;
  const other = others.find(serves) ?? null;
  if (!other && !pinnedFits) throw mismatch(others[0] ?? pinnedServer());
  return other;
}

export async function ensureServerBinary(env: NodeJS.ProcessEnv, say: (line: string) => void): Promise<string> {
  const chosen = chooseServer(env);
  if (chosen) return chosen.path;
  try {
    await installPinned(env, say);
    return pinnedPath();
  } catch (cause) {
    const problem = `Could not install Temporal: ${messageOf(cause).slice(-500)}`;
    const onPath = findServer('temporal', env);
    const remedy = 'Behind a proxy, set HTTPS_PROXY. Or install the Temporal CLI, and name it in RALPH_TEMPORAL_BIN.';
    if (!onPath || !fitsDatabase(onPath)) throw new RalphError(`${problem}\n${remedy}`, { cause });
    say(`${problem}\nUsing ${onPath.path} instead.`);
    return onPath.path;
  }
}
