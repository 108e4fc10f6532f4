// A Windows user's machine: Wine's, when WINDOWS_NODE names a node.exe, and otherwise this one.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync } from 'node:fs';
import { createServer, type AddressInfo, type Socket } from 'node:net';
import { dirname, join } from 'node:path';
import { readText } from '../../src/host/files.js';
import { packagePath } from '../../src/host/install.js';
import { atEnd, scratch, until, write, type Files } from '../support/scratch.js';

const { WINDOWS_NODE, WINEPREFIX = '' } = process.env;
const DRIVE_C = join(WINEPREFIX, 'drive_c');

/** A path as Windows programs write it. */
export const windowsPath = (path: string): string =>
  WINDOWS_NODE
    ? (path.startsWith(DRIVE_C) ? `C:${path.slice(DRIVE_C.length)}` : `Z:${path}`).replaceAll('/', '\\')
    : path;

export const CLI = windowsPath(packagePath('dist/cli/main.js'));

/** A new folder whose path has a space. */
export function folder(files: Files = {}): string {
  const dir = mkdtempSync(join(WINDOWS_NODE ? DRIVE_C : scratch(), 'My Work '));
  if (!process.env.KEEP_SCRATCH) atEnd(() => rmSync(dir, { recursive: true, force: true, maxRetries: 5 }));
  return write(dir, files);
}

/** A batch file that runs one of this folder's scripts. */
export const batchFor = (script: string, more = ''): string =>
  `@node "${windowsPath(packagePath(`test/windows/${script}`))}" ${more} %*\r\n`;

/** Starts Windows' Node. Its output goes to files, because Wine cannot write to a Unix pipe. */
export function node(args: string[], cwd: string, env: Record<string, string> = {}) {
  const [stdout, stderr] = ['out', 'err'].map((name) => join(scratch(), name));
  const output = [stdout, stderr].map((path) => openSync(path, 'w'));
  const needed = /^(WINE.*|PATH|HOME|PATHEXT|SystemRoot|ComSpec|TE?MP|USERPROFILE|(LOCAL)?APPDATA)$/i;
  const base = Object.fromEntries(Object.entries(process.env).filter(([name]) => needed.test(name)));
  const wine = WINDOWS_NODE && { WINEPATH: windowsPath(dirname(WINDOWS_NODE)), LANG: 'C.UTF-8' };
  const [program, ...leading] = WINDOWS_NODE ? ['wine', WINDOWS_NODE] : [process.execPath];
  const child = spawn(program, [...leading, ...args], {
    cwd,
    env: { ...base, ...wine, ...env },
    stdio: ['ignore', ...output],
  });
  output.forEach((fd) => closeSync(fd));
  const said = () => readFileSync(stderr, 'utf8');
  const ended = once(child, 'exit').then(([exitCode]) => ({
    exitCode,
    stdout: readFileSync(stdout, 'utf8'),
    stderr: said(),
  }));
  const kill = () => (child.kill('SIGKILL'), ended);
  atEnd(kill);
  return Object.assign(ended, { said, kill });
}

/** A port at which agents wait. A connection lasts as long as its process does. */
export async function waitingRoom() {
  const sockets: Socket[] = [];
  const server = createServer((socket) => sockets.push(socket.on('error', () => {}).resume()));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const release = () => sockets.forEach((socket) => socket.end());
  atEnd(() => (release(), server.close()));
  const holds = (count: number) => until(() => sockets.filter(({ destroyed }) => !destroyed).length === count);
  return { port: String((server.address() as AddressInfo).port), holds, release };
}

/** A Temporal server with no worker. Gives its port. */
export async function startServer(): Promise<string> {
  const probe = createServer();
  await once(probe.listen(0, '127.0.0.1'), 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  const args = ['server', 'start-dev', '--headless', '--ip', '127.0.0.1', '--port', String(port)];
  const server = spawn(process.env.RALPH_TEMPORAL_BIN!, args, { stdio: ['ignore', 'pipe', 'ignore'] });
  atEnd(() => server.kill('SIGKILL'));
  await once(server.stdout, 'data');
  return String(port);
}

/** A project without git, with a `.cmd` agent and check. */
export class WindowsProject {
  readonly control = folder({ 'my agent.cmd': batchFor('agent.cjs') });
  readonly dir: string;
  readonly env: Record<string, string>;

  constructor(env: Record<string, string>, titles: string[] = []) {
    this.dir = folder({
      'check.cmd': '@if exist broken (echo FAIL: expected 4, got 5& exit /b 1)\r\n',
      'ralph.toml': '\uFEFFvalidate = "check.cmd"\r\n',
      ...(titles.length > 0 && { 'PLAN.md': titles.map((title) => `- [ ] ${title}\r\n`).join('') }),
    });
    const control = windowsPath(this.control);
    this.env = { CONTROL: control, RALPH_AGENT_CMD: `"${control}\\my agent.cmd"`, ...env };
  }

  cli(...args: string[]) {
    return node([CLI, ...args], this.dir, this.env);
  }

  async json(...args: string[]) {
    const { exitCode, stdout, stderr } = await this.cli(...args, '--json');
    return { ...JSON.parse(stdout || '{}'), exitCode, stderr };
  }

  read(path: string) {
    return readText(join(this.dir, path));
  }

  calls() {
    const lines = readText(join(this.control, 'calls.jsonl'))?.trim().split('\n') ?? [];
    return lines.map((line) => JSON.parse(line));
  }
}
