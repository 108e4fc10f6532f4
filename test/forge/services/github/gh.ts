import { existsSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '../../../../src/host/package.js';
import { Machine } from '../../../support/machine.js';

/** A machine with one of the two gh programs that scripts/install-forges.sh fetches. */
export function machineWith(gh: 'current' | 'debian', env: Record<string, string> = {}): Machine {
  const program = packagePath(`.cache/gh/${gh}/bin/gh`);
  if (!existsSync(program)) throw new Error(`${program} is missing. Run scripts/install-forges.sh.`);
  const machine = new Machine(env);
  symlinkSync(program, join(machine.bin, 'gh'));
  // gh would run ssh to look up the host's aliases.
  writeFileSync(join(machine.bin, 'ssh'), '#!/bin/sh\necho "hostname $2"\n', { mode: 0o755 });
  return machine;
}
