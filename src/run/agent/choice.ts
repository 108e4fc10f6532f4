import { AGENTS, findAgent } from '../../agents/registry.js';
import type { AgentAdapter } from '../../agents/types.js';
import { findProgram } from '../../host/install.js';
import { RalphError, UsageError } from '../../loop/errors.js';
import type { Settings } from '../../settings/table.js';

export type AgentRole = 'main' | 'fallback' | 'review';

/** Which agent a call uses. It is on record, so that an adopted call is read as what it is. */
export interface AgentChoice {
  name: string;
  /** The adapter that reads its output. */
  outputAs: string;
  program: string;
  promptAsArgument: boolean;
  model?: string;
  mode?: string;
  effort?: string;
  extraArgs: string[];
}

export function adapterOf(name: string): AgentAdapter {
  const adapter = findAgent(name);
  if (!adapter) throw new RalphError(`This version has no agent called ${name}.`);
  return adapter;
}

/** An adapter with no program of its own runs the user's command. */
const runsCommand = (adapter: AgentAdapter): boolean => adapter.programs.length === 0;

function programOf(adapter: AgentAdapter, env: NodeJS.ProcessEnv, dir: string): string | null {
  return adapter.programs.map((name) => findProgram(name, env, dir)).find(Boolean) ?? null;
}

export function installedAgents(env: NodeJS.ProcessEnv, dir: string): AgentAdapter[] {
  return AGENTS.filter((adapter) => programOf(adapter, env, dir));
}

function mainAdapter(settings: Settings, env: NodeJS.ProcessEnv, dir: string): AgentAdapter {
  if (settings.agent) return adapterOf(settings.agent);
  const bin = settings['agent-bin'];
  const byCommand = (settings['agent-cmd'] ?? settings['custom-agent-cmd']) && AGENTS.find(runsCommand);
  const byBin = bin && (AGENTS.find(({ programs }) => programs.some((name) => bin.endsWith(name))) ?? AGENTS[0]);
  const adapter = byCommand || byBin || installedAgents(env, dir)[0];
  if (adapter) return adapter;
  const names = AGENTS.flatMap(({ programs }) => programs[0] ?? []).join(', ');
  throw new RalphError(
    `No coding agent was found on PATH (${names}). Install one, or give a command with --agent-cmd.`,
  );
}

export function chooseAgent(settings: Settings, role: AgentRole, env: NodeJS.ProcessEnv, dir: string): AgentChoice {
  const main = mainAdapter(settings, env, dir);
  const named = role === 'main' ? undefined : settings[`${role}-agent`];
  const adapter = named ? adapterOf(named) : main;
  if (settings.interactive && role !== 'review' && adapter.lacksTerminal) {
    throw new UsageError(`The ${adapter.name} agent has no terminal of its own. Leave out --interactive.`);
  }
  // The main agent's program, arguments, model and mode mean nothing to another CLI.
  const same = adapter === main;
  const ownModel = role === 'main' ? undefined : settings[`${role}-model`];
  const choice = {
    name: adapter.name,
    model: ownModel ?? (same ? settings.model : undefined),
    mode: same && role !== 'review' ? settings['agent-mode'] : undefined,
    extraArgs: same ? settings['agent-arg'] : [],
  };
  if (runsCommand(adapter)) {
    const program = settings['agent-cmd'] ?? settings['custom-agent-cmd'];
    if (!program) throw new UsageError(`The ${adapter.name} agent needs a command. Give one with --agent-cmd.`);
    const promptAsArgument = settings['agent-cmd'] === undefined;
    const outputAs = (adapter.reports === 'nothing' && settings['agent-output']) || adapter.name;
    return { ...choice, outputAs, program, promptAsArgument };
  }
  const bin = same ? settings['agent-bin'] : undefined;
  const program = bin ? findProgram(bin, env, dir) : programOf(adapter, env, dir);
  if (program) return { ...choice, outputAs: adapter.name, program, promptAsArgument: false };
  throw new RalphError(
    bin ? `agent-bin: ${bin} is not an executable file.` : `${adapter.name} was not found on PATH. ${adapter.install}`,
  );
}
