import { IS_WINDOWS } from '../system.js';
import { linuxHost } from './linux.js';
import { macHost } from './mac.js';
import type { ProcessHost } from './types.js';
import { windowsHost } from './windows/host.js';

/** Names a folder with a ps, lsof and caffeinate, and has any Unix go through the code for macOS. */
const { RALPH_MAC_TOOLS } = process.env;

/** What another of our programs needs in its environment to choose the same host. */
export const HOST_VARIABLES = RALPH_MAC_TOOLS ? { RALPH_MAC_TOOLS } : {};

function chooseHost(): ProcessHost {
  if (IS_WINDOWS) return windowsHost();
  return process.platform === 'linux' && !RALPH_MAC_TOOLS ? linuxHost : macHost(RALPH_MAC_TOOLS);
}

export const processHost = chooseHost();
