// What is known of the local runtime from its folder and the process table. Nothing here starts anything.
import { existsSync } from 'node:fs';
import { homePath } from '../../host/home.js';
import { installId } from '../../host/install.js';
import { readNumber } from '../../host/process/call-folder.js';
import { hasMarker } from '../../host/process/table.js';
import { readRecord } from '../../host/records.js';

export type Part = 'server' | 'worker';

export interface Ports {
  grpc: number;
  ui: number;
}

/** Every field is null while its part is down. */
export interface RuntimeStatus {
  address: string | null;
  uiUrl: string | null;
  serverPid: number | null;
  workerPid: number | null;
}

export const PART_VARIABLE = 'RALPH_RUNTIME_PART';

/** Holds the pid of the worker once it is polling. */
export const READY_FILE = 'ready.json';

export const runtimePath = (...parts: string[]): string => homePath('runtime', ...parts);
export const readPorts = (): Ports | null => readRecord(runtimePath('ports.json'));
export const addressOf = ({ grpc }: Ports): string => `127.0.0.1:${grpc}`;
export const uiUrlOf = ({ ui }: Ports): string => `http://127.0.0.1:${ui}`;

/** The pid of a part, or of the script that keeps it alive. */
export function pidOf(part: Part, file: 'pid' | 'keeper' = 'pid'): number | null {
  const pid = readNumber(runtimePath(`${part}.${file}`));
  return pid !== null && hasMarker(pid, `${PART_VARIABLE}=${runtimePath(part)}`) ? pid : null;
}

/** Whether a person took the runtime down, so that a watching client does not bring it back. */
export const wasTakenDown = (): boolean => existsSync(runtimePath('down'));

export function runtimeStatus(): RuntimeStatus {
  const serverPid = pidOf('server');
  const ports = serverPid === null ? null : readPorts();
  return { address: ports && addressOf(ports), uiUrl: ports && uiUrlOf(ports), serverPid, workerPid: pidOf('worker') };
}

/** Whether both parts run, are kept alive, and come from this install. */
export function isUp(): boolean {
  const workerPid = pidOf('worker');
  return (
    [pidOf('server'), pidOf('server', 'keeper'), workerPid, pidOf('worker', 'keeper')].every((pid) => pid !== null) &&
    readRecord<number>(runtimePath(READY_FILE)) === workerPid &&
    readRecord<string>(runtimePath('install.json')) === installId()
  );
}
