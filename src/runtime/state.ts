// What is known of the local runtime from its folder and the process table. Nothing here starts anything.
import { existsSync } from 'node:fs';
import * as z from 'zod/mini';
import { join } from 'node:path';
import { homePath } from '../host/home.js';
import { installId } from '../host/install.js';
import { processHost } from '../host/process/host.js';
import { readRecord } from '../host/records.js';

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

let chosenDir: string | null = null;

/** Points this process at the runtime in `dir`, or with null at the home's own. */
export const useRuntime = (dir: string | null): void => void (chosenDir = dir);
export const runtimePath = (...parts: string[]): string => join(chosenDir ?? homePath('runtime'), ...parts);
export const isEphemeral = (): boolean => runtimePath() !== homePath('runtime');

export const readPorts = (): Ports | null =>
  readRecord(runtimePath('ports.json'), z.object({ grpc: z.number(), ui: z.number() }));
/** The install that the worker was started from. */
export const readInstall = (): string | null => readRecord(runtimePath('install.json'), z.string());
export const addressOf = ({ grpc }: Ports): string => `127.0.0.1:${grpc}`;
export const uiUrlOf = ({ ui }: Ports): string => `http://127.0.0.1:${ui}`;

/** The pid of a part, or of the script that keeps it alive. */
export function pidOf(part: Part, file: 'pid' | 'keeper' = 'pid'): number | null {
  const prefix = runtimePath(part);
  const pidFiles = { guard: `${prefix}.keeper`, child: `${prefix}.pid` };
  const kept = { script: 'keep', pidFiles, marker: `${PART_VARIABLE}=${prefix}` } as const;
  return processHost.find(kept, file === 'keeper' ? 'guard' : 'child');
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
    readRecord(runtimePath(READY_FILE), z.number()) === workerPid &&
    readInstall() === installId()
  );
}
