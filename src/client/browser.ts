import { execa } from 'execa';
import { findProgram } from '../host/install.js';
import { system } from '../host/system.js';

/** Only for a person at a terminal. */
export function openInBrowser(url: string, env: NodeJS.ProcessEnv): void {
  const [program = '', ...leading] = system.opener;
  const opener = findProgram(program, env);
  if (opener && process.stdout.isTTY)
    execa(opener, [...leading, url], { detached: true, stdio: 'ignore', reject: false }).unref();
}
