// The local runtime's worker process.
import { writeRecord } from '../host/records.js';
import { addressOf, READY_FILE, readPorts, runtimePath } from './runtime/state.js';
import { serve } from './serve.js';
import { localTarget } from './target.js';

const ports = readPorts();
if (!ports) throw new Error('The runtime has no server.');
await serve(localTarget(addressOf(ports)), {
  patienceMs: Infinity,
  say: console.log,
  onReady: () => writeRecord(runtimePath(READY_FILE), process.pid),
});
