// Starts and stops the server and the worker, each under assets/keep.sh.
import { rmSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { readSlice } from '../host/files.js';
import { homePath } from '../host/home.js';
import { packagePath } from '../host/install.js';
import { HOST_VARIABLES, processHost } from '../host/process/host.js';
import { signalAll } from '../host/process/table.js';
import { SEARCH_ATTRIBUTES } from '../workflows/messages.js';
import { databasePath } from './database.js';
import { PART_VARIABLE, pidOf, runtimePath, type Part, type Ports } from './state.js';

/** The runtime outlives the shell that started it, so it takes nothing from there that it does not need. */
const INHERITED = /^(PATH|HOME|USER|TMPDIR|TZ|LANG|LC_ALL|XDG_\w+_HOME|NODE_EXTRA_CA_CERTS|SSL_CERT_\w+)$/;
const INHERITED_ON_WINDOWS = /^(Path|PATHEXT|SystemRoot|ComSpec|TE?MP|USERPROFILE|USERNAME|(LOCAL)?APPDATA)$/i;
const KILL_AFTER_MS = 5000;
const LOG_BYTES_KEPT = 200_000;

/** Without these the server takes 50 ms for each step and a second for each timer or continue-as-new. */
const TUNING = [
  'system.enableActivityEagerExecution=true',
  'history.transferProcessorMaxPollRPS=1000',
  'history.timerProcessorMaxPollRPS=1000',
  'history.timerProcessorMaxTimeShift="10ms"',
  'history.workflowIdReuseMinimalInterval="0s"',
  'frontend.enableServerVersionCheck=false',
  // Projects take turns on a pool's task queue, which is exact only within one partition. The others are still read.
  'matching.autoEnableV2=true',
  'matching.numTaskqueueWritePartitions=1',
];

export function serverCommand(binary: string, { grpc, ui }: Ports): string[] {
  return [
    ...[binary, 'server', 'start-dev', '--ip', '127.0.0.1', '--port', String(grpc), '--ui-port', String(ui)],
    ...['--db-filename', databasePath(), '--log-level', 'error'],
    ...['journal_mode=WAL', 'synchronous=NORMAL'].flatMap((pragma) => ['--sqlite-pragma', pragma]),
    ...TUNING.flatMap((value) => ['--dynamic-config-value', value]),
    ...Object.values(SEARCH_ATTRIBUTES).flatMap((name) => ['--search-attribute', `${name}=Keyword`]),
  ];
}

export const workerCommand = (): string[] => [process.execPath, packagePath('dist/worker/main.js')];

export function startPart(part: Part, command: string[], env: NodeJS.ProcessEnv): void {
  const prefix = runtimePath(part);
  writeFileSync(`${prefix}.log`, readSlice(`${prefix}.log`, -LOG_BYTES_KEPT), { mode: 0o600 });
  const inherited = Object.fromEntries(
    Object.entries(env).filter(([name]) => INHERITED.test(name) || INHERITED_ON_WINDOWS.test(name)),
  );
  const own = { RALPH_HOME: homePath(), [PART_VARIABLE]: prefix, TEMPORAL_VERSION_CHECK_DISABLED: '1' };
  const [program = '', ...args] = processHost.guardCommand('keep', [prefix, ...command]);
  const keeper = execa(program, args, {
    cwd: homePath(),
    env: { ...inherited, ...HOST_VARIABLES, ...own },
    extendEnv: false,
    detached: true,
    stdio: 'ignore',
    reject: false,
  });
  keeper.unref();
  try {
    writeFileSync(`${prefix}.keeper`, `${keeper.pid}\n`);
  } catch (error) {
    // A keeper that is on no file could never be stopped.
    if (keeper.pid) signalAll([processHost.withItsChild(keeper.pid)], 'SIGKILL');
    throw error;
  }
}

export async function stopPart(part: Part): Promise<void> {
  const keeper = pidOf(part, 'keeper');
  const running = (): number[] => [pidOf(part, 'keeper'), pidOf(part)].filter((pid) => pid !== null);
  // This also reaches a part so new that its pid is not written yet.
  signalAll(keeper ? [processHost.withItsChild(keeper)] : running(), 'SIGTERM');
  for (const untilMs = Date.now() + KILL_AFTER_MS; running().length > 0; await sleep(20)) {
    if (Date.now() > untilMs) signalAll(running(), 'SIGKILL');
  }
  rmSync(runtimePath(`${part}.pid`), { force: true });
}
