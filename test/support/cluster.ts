// Temporal as other people's programs reach it: with the SDK, or with its own command.
import type { Readable } from 'node:stream';
import { Client, Connection } from '@temporalio/client';
import { execa } from 'execa';
import type { Machine } from './machine.js';
import { atEnd, until } from './scratch.js';

export const addressOf = async (machine: Machine): Promise<string> => (await machine.json(['runtime', 'up'])).address;

/** A client of a machine's runtime that has only the port. */
export async function clientOf(machine: Machine): Promise<Client> {
  const connection = await Connection.connect({ address: await addressOf(machine) });
  atEnd(() => connection.close());
  return new Client({ connection });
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
