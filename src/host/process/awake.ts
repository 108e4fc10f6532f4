import { execa, type ResultPromise } from 'execa';
import { processHost } from './host.js';

let holder: ResultPromise | null = null;
const wanting = new Set<string>();

/** Keeps the machine from sleeping, or lets it again once nobody wants that. The hold ends with this process. */
export function stayAwake(wanted: boolean, who = 'loops'): void {
  if (wanted) wanting.add(who);
  else wanting.delete(who);
  if (wanting.size > 0) {
    const [program = '', ...args] = processHost.stayAwakeCommand;
    // A machine without the program, or that refuses, is a server or a container, and does not sleep.
    holder ??= execa(program, args, { stdio: ['pipe', 'ignore', 'ignore'], reject: false, cleanup: false });
  } else {
    holder?.stdin?.end();
    holder = null;
  }
}
