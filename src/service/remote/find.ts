import type { Session } from '../cluster/session.js';
import type { Context } from '../context.js';
import type { Result } from '../perform.js';
import { pickName } from '../projects/names.js';
import { askMachine } from './ask.js';
import { MachineAway } from './machine.js';
import { listHosts } from './machines.js';

/** For a project whose workflows the cluster has forgotten. */
export async function findOnMachines(context: Context, session: Session, given: string): Promise<string | null> {
  const names: string[] = [];
  async function ask(host: string): Promise<void> {
    try {
      for await (const result of askMachine(context, host, 'projects', {}))
        names.push(...(result as Result<'projects'>).projects.map(({ workflowId }) => workflowId));
    } catch (error) {
      if (!(error instanceof MachineAway)) throw error;
    }
  }
  await Promise.all((await listHosts(session)).map(ask));
  return pickName(given, names);
}
