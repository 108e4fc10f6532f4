import { fileURLToPath } from 'node:url';
import { shellQuote } from '../../src/loop/shell-words.js';

/** The `--agent-cmd` that runs acp-agent.js with these steps. */
export const scriptedAcp = (...steps: object[]): string =>
  ['node', fileURLToPath(new URL('acp-agent.js', import.meta.url)), JSON.stringify(steps)].map(shellQuote).join(' ');
