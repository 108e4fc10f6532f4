// assets/supervise.sh for Windows, with the same arguments and files.
import { closeSync, existsSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { whenThereIsRoom } from '../../disk-full.js';
import { callIn, CANNOT_WRITE, DISK_WAS_FULL, recordCut } from '../call-folder.js';
import { endTree } from '../terminate.js';
import { runChild } from './child.js';
import { vouchFor } from './held-file.js';

const LONGEST_TIMER_MS = 2 ** 31 - 1;

const [dir = '', seconds, , , ...argv] = process.argv.slice(2);
const { pidFiles } = callIn(dir);

// Any number of supervisors may be started for one folder. The one that creates this file runs the command.
try {
  closeSync(openSync(pidFiles.guard, 'wx'));
} catch {
  process.exit(existsSync(pidFiles.guard) ? 0 : CANNOT_WRITE);
}
try {
  vouchFor(process.pid, pidFiles.guard);
} catch {
  rmSync(pidFiles.guard);
  process.exit(CANNOT_WRITE);
}

// Ctrl+C is for the command that has the terminal.
process.on('SIGINT', () => {});
const endAtDeadline = (): void => {
  recordCut(dir, 'timeout');
  void endTree(dir);
};
const timeoutMs = Math.min(Number(seconds) * 1000, LONGEST_TIMER_MS);
const deadline = timeoutMs > 0 ? setTimeout(endAtDeadline, timeoutMs) : undefined;

const open = (name: string, flags: string): number => openSync(join(dir, name), flags);
const exitCode = await runChild(
  argv,
  seconds === 'attached' ? [0, 1, 2] : [open('stdin', 'r'), open('stdout', 'w'), open('stderr', 'w')],
  pidFiles.child,
);
clearTimeout(deadline);
let tries = 0;
await whenThereIsRoom(() => {
  if (tries++ > 0) writeFileSync(join(dir, DISK_WAS_FULL), '');
  writeFileSync(join(dir, 'exit'), `${exitCode}\n`);
});
