// Starts the project's app on a port of its own, and ends it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect, createServer, type AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { windowsStart, type Start } from '../../host/process/windows/command-line.js';
import { IS_WINDOWS } from '../../host/system.js';
import type { Visit } from '../../run/store/app.js';

const LOG_CHARS = 6000;
const POLL_MS = 50;
const STOP_MS = 2000;

/** What a command says when the thing that it should start has not been written. A missing import names its importer. */
const NOT_THERE =
  /Missing script|ERR_PNPM_NO_SCRIPT|Command "\S+" not found|Script not found|ENOENT.*package\.json|Cannot find module '(?:\/|\w:)[^']*'\s*\n(?!Require stack)|can't open file|python[\d.]*: No module named|[Cc]annot open|No rule to make target|no Go files|go\.mod file not found|could not find `Cargo\.toml`|Could not import (?:module )?['"]|can't cd to/;

export interface Server {
  url: string;
  start: Visit['start'];
  /** How it has ended; null while it runs. */
  ending(): string | null;
  /** The end of what it has printed. */
  log(): string;
  stop(): Promise<void>;
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

async function accepts(port: number): Promise<boolean> {
  const socket = connect(port, 'localhost');
  // Connecting to a free port in a loop can end with the socket connected to itself.
  const isOpen = await once(socket, 'connect').then(
    () => socket.localPort !== port,
    () => false,
  );
  socket.destroy();
  return isOpen;
}

export async function startServer(command: string, waitMs: number): Promise<Server> {
  const port = await freePort();
  // Development servers open a window unless BROWSER says otherwise, and some end when their input does.
  const env = { ...process.env, PORT: String(port), BROWSER: 'none', PYTHONUNBUFFERED: '1' };
  const { file, args, verbatim }: Start = IS_WINDOWS
    ? windowsStart(['/bin/sh', '-c', command], env, process.cwd())
    : { file: '/bin/sh', args: ['-c', command] };
  const child = spawn(file, args, { env, detached: !IS_WINDOWS, windowsVerbatimArguments: verbatim });
  let [printed, ending] = ['', null as string | null];
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding('utf8').on('data', (text: string) => (printed = (printed + text).slice(-LOG_CHARS)));
  // A server that the command left in the background keeps the output open, and so has not ended.
  const closed = once(child, 'close').then(() => (ending = child.signalCode ?? `exit ${child.exitCode}`));
  function signal(name: NodeJS.Signals): void {
    try {
      if (child.pid) process.kill(IS_WINDOWS ? child.pid : -child.pid, name);
    } catch {
      // It has ended by itself.
    }
  }
  process.on('exit', () => signal('SIGKILL'));
  // A command that fails takes such a server with it, or its crash would be seen only when the wait runs out.
  child.on('exit', (code) => code !== 0 && signal('SIGTERM'));

  let isUp = false;
  for (const untilMs = Date.now() + waitMs; !isUp && !ending && Date.now() < untilMs;) {
    isUp = await accepts(port);
    if (!isUp) await sleep(POLL_MS);
  }
  const isAbsent = child.exitCode === 0 || child.exitCode === 127 || NOT_THERE.test(printed);
  return {
    url: `http://localhost:${port}`,
    start: isUp ? 'up' : !ending ? 'silent' : isAbsent ? 'absent' : 'crashed',
    ending: () => ending,
    log: () => stripVTControlCharacters(printed).trim(),
    async stop() {
      signal('SIGTERM');
      await Promise.race([closed, sleep(STOP_MS, null, { ref: false })]);
    },
  };
}
