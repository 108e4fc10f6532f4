import { packagePath } from '../install.js';
import type { ProcessHost } from './types.js';

/** A shell starts in a millisecond and stays small, which matters for each check and commit. */
export const SHELL_GUARDS: Pick<ProcessHost, 'guardCommand' | 'withItsChild'> = {
  guardCommand: (script, args) => ['/bin/sh', packagePath(`assets/${script}.sh`), ...args],
  // A guard leads a process group.
  withItsChild: (guard) => -guard,
};
