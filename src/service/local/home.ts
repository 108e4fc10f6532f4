// The caps, the page's address and the running loops of this machine, for commands that work only from a shell on it.
import { listLoops } from '../../run/store/paths.js';
import { runsOn } from '../../run/store/run-record.js';
import { LOCAL } from '../../runtime/target.js';

export { readHomeCaps, saveHomeCaps } from '../../run/store/home-caps.js';
export { readPageAddress, savePageAddress } from '../../run/store/page-address.js';

/** The loops that have not ended, and that need the local runtime to go on. */
export const loopsOnLocalRuntime = (): string[] => listLoops().filter((loop) => runsOn(LOCAL, loop).length > 0);
