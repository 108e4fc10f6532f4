import { execa, type ResultPromise } from 'execa';
import { processHost } from './host.js';

let holder: ResultPromise | null = null;

/** Keeps the machine from sleeping, or lets it again. The hold ends with this process, however that ends. */
export function stayAwake(wanted: boolean): void {
  if (wanted) {
    const [program = '', ...args] = processHost.stayAwakeCommand;
    // A machine without the program, or that refuses, is a server or a container, and does not sleep.
    holder ??= execa(program, args, { stdio: ['pipe', 'ignore', 'ignore'], reject: false, cleanup: false });
  } else {
    holder?.stdin?.end();
    holder = null;
  }
}
