// Run by a supervisor when its deadline passes, so that the deadline holds while no worker is alive.
import { exitCodeOf, recordCut } from './call-folder.js';
import { endTree } from './terminate.js';

// The supervisor signals its group as soon as the command ends, and orphans may remain by then.
process.on('SIGTERM', () => {});

const [dir = ''] = process.argv.slice(2);
if (exitCodeOf(dir) === null) recordCut(dir, 'timeout');
await endTree(dir);
