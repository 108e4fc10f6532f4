import { setTimeout as sleep } from 'node:timers/promises';
import { DefaultLogger, NativeConnection, Runtime, type NativeConnectionOptions } from '@temporalio/worker';
import { messageOf, RalphError } from '../loop/errors.js';
import type { Target } from '../runtime/target.js';

export interface Reached {
  connection: NativeConnection;
  namespaceId: string;
}

/** Temporal handles no signal. Calls go on under their supervisors, and the next worker adopts them. */
export const installRuntime = (): void =>
  void Runtime.install({ logger: new DefaultLogger('ERROR'), shutdownSignals: [] });

/** The native client waits far longer for a server that accepts a connection and then says nothing. */
function promptly<T>(work: Promise<T>, timeoutMs: number): Promise<T> {
  if (timeoutMs === Infinity) return work;
  const late = sleep(timeoutMs, null, { ref: false }).then(() => Promise.reject(new Error('no answer in time')));
  return Promise.race([work, late]);
}

export async function reach({ address, namespace, options }: Target, patienceMs: number): Promise<Reached> {
  const all = { address, ...options } as NativeConnectionOptions;
  let connection: NativeConnection | undefined;
  for (const untilMs = Date.now() + patienceMs; ; await sleep(50)) {
    try {
      connection ??= await promptly(NativeConnection.connect(all), patienceMs);
      const { namespaceInfo } = await promptly(connection.workflowService.describeNamespace({ namespace }), patienceMs);
      return { connection, namespaceId: namespaceInfo?.id ?? address };
    } catch (cause) {
      if (Date.now() >= untilMs)
        throw new RalphError(`Cannot reach Temporal at ${address}: ${messageOf(cause)}`, { cause });
    }
  }
}
