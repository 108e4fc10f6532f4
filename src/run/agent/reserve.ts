// `--keep-quota`: checks the reserve before a call, and records the subscription's windows after it.
import { shortHash } from '../../host/home.js';
import { reserveIn, type QuotaWindow } from '../../loop/quota.js';
import type { Trouble } from '../../loop/trouble.js';
import { noteQuotas, quotasOfAccount } from '../store/quotas.js';
import type { Run } from '../store/run.js';
import { adapterOf, type AgentChoice } from './choice.js';

/** A login lies in the agent's own folder, unless a variable gives another. */
function accountOf({ env }: Run, { outputAs }: AgentChoice): string {
  const adapter = adapterOf(outputAs);
  return shortHash(JSON.stringify([adapter.name, adapter.credential(env), adapter.stateDirs(env)]), 16);
}

export const noteWindows = (run: Run, agent: AgentChoice, windows: QuotaWindow[]): void =>
  noteQuotas(run, accountOf(run, agent), agent.outputAs, windows);

/** Why this agent may not be called now; null if it may. */
export function reserveOf(run: Run, agent: AgentChoice): Trouble | null {
  const reserve = reserveIn(quotasOfAccount(accountOf(run, agent)), run.settings()['keep-quota']);
  // So that a run which waits before its first call shows the windows too.
  if (reserve) noteWindows(run, agent, []);
  return reserve;
}
