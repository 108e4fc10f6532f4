import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { signalAll } from '../../src/host/process/table.js';
import type { Machine } from '../support/machine.js';

export function kill(machine: Machine, ...parts: ('worker' | 'server')[]): void {
  const pids = parts.map((part) => Number(readFileSync(join(machine.home, `runtime/${part}.pid`), 'utf8')));
  signalAll(pids, 'SIGKILL');
}
