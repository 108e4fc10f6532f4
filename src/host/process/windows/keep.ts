// assets/keep.sh for Windows, with the same arguments and files.
import { closeSync, existsSync, openSync, writeSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { whenThereIsRoom } from '../../disk-full.js';
import { runChild } from './child.js';
import { vouchFor } from './held-file.js';

const QUICK_END_MS = 5000;
const PAUSE_MS = 2000;

const [prefix = '', ...argv] = process.argv.slice(2);
vouchFor(process.pid, `${prefix}.keeper`);

// A runtime whose folder was deleted has nothing left to serve.
for (let quickEnds = 0; existsSync(`${prefix}.log`);) {
  const beganMs = Date.now();
  const log = openSync(`${prefix}.log`, 'a');
  const exitCode = await runChild(argv, ['ignore', log, log], `${prefix}.pid`);
  await whenThereIsRoom(() => writeSync(log, `ended with status ${exitCode}\n`));
  closeSync(log);
  quickEnds = Date.now() - beganMs < QUICK_END_MS ? quickEnds + 1 : 0;
  // Restart at once, unless it keeps dying as it starts.
  if (quickEnds > 3) await sleep(PAUSE_MS);
}
