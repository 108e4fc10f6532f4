// Temporal as other people's programs reach it: with the SDK, or with its own command.
import type { Readable } from 'node:stream';
import { Client, Connection } from '@temporalio/client';
import { execa } from 'execa';
import type { Machine } from './machine.js';
import { atEnd, until } from './scratch.js';

/** As in src/workflows/loop.ts. */
const LONGEST_HISTORY = 1000;

export const addressOf = async (machine: Machine): Promise<string> => (await machine.json(['runtime', 'up'])).address;

/** A client of a machine's runtime that has only the port. */
export async function clientOf(machine: Machine): Promise<Client> {
  const connection = await Connection.connect({ address: await addressOf(machine) });
  atEnd(() => connection.close());
  return new Client({ connection });
}

/** Fills a loop's history with signals that change nothing, so that it continues as new at its next chance. */
export async function fillHistory(machine: Machine, workflowId: string): Promise<void> {
  const handle = (await clientOf(machine)).workflow.getHandle(workflowId);
  for (let now = await handle.describe(), { runId } = now; now.runId === runId; now = await handle.describe()) {
    if (now.historyLength > LONGEST_HISTORY) return;
    await Promise.all(Array.from({ length: 20 }, () => handle.signal('resume')));
  }
}

/** Whether a loop has continued as new. */
export async function isRenewed(machine: Machine, workflowId: string): Promise<boolean> {
  const { runId, raw } = await (await clientOf(machine)).workflow.getHandle(workflowId).describe();
  return raw.workflowExecutionInfo!.firstRunId !== runId;
}

/** Runs the `temporal` command against `address`. */
export function temporal(machine: Machine, address: string, ...args: string[]) {
  return execa(machine.env.RALPH_TEMPORAL_BIN!, [...args, '--address', address], {
    env: machine.env,
    extendEnv: false,
  });
}

/** Gathers what a running command prints on stderr. */
export function stderrOf({ stderr }: { stderr: Readable | null }): () => string {
  let text = '';
  stderr?.on('data', (chunk: Buffer) => (text += chunk.toString()));
  return () => text;
}

/** Ends a command with the test file. One that ended later would call back into a Jest environment that is gone. */
export function background<T extends Promise<unknown> & { kill: (signal: 'SIGKILL') => unknown }>(command: T): T {
  atEnd(() => {
    command.kill('SIGKILL');
    return command;
  });
  return command;
}

/** Starts `ralph-client worker`, and gives what it said until it was serving. */
export async function startWorker(machine: Machine): Promise<string> {
  const said = stderrOf(background(machine.cli(['worker'])));
  await until(() => /Serving|error:/.test(said()));
  if (said().includes('error:')) throw new Error(said());
  return said();
}
