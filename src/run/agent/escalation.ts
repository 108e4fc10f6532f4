// `--escalate`: a task's later attempts get more effort, another model or another agent.
import { findAgent } from '../../agents/registry.js';
import { UsageError } from '../../loop/errors.js';
import type { Settings } from '../../settings/table.js';
import { limitsOf } from '../store/budget.js';
import type { Run } from '../store/run.js';
import { adapterOf, chooseAgent, type AgentChoice, type AgentRole } from './choice.js';

type Rung = Partial<Record<'agent' | 'model' | 'effort', string>>;

const EFFORT = /^(minimal|low|medium|high|xhigh|max)$/;

/** `effort=high`, `agent=codex,model=gpt-5`, or a bare word, which is an effort, an agent or else a model. */
function parseRung(written: string): Rung {
  const parts = written.split(',').map((part) => {
    const [prefix = '', kind] = /^\s*(agent|model|effort|\w+(?==))[=:]/.exec(part) ?? [];
    const value = part.slice(prefix.length).trim();
    const key = kind ?? (EFFORT.test(value) ? 'effort' : findAgent(value) ? 'agent' : 'model');
    if (!['agent', 'model', 'effort'].includes(key) || !value || (key === 'agent' && !findAgent(value)))
      throw new UsageError(`--escalate takes effort=WORD, model=NAME or agent=NAME, got "${written}"`);
    return [key, value];
  });
  return Object.fromEntries(parts) as Rung;
}

/** The agent for a task after `failures` attempts. Each rung builds on those before it, and the last one stays. */
export function chooseRung(
  settings: Settings,
  failures: number,
  env: NodeJS.ProcessEnv,
  dir: string,
): { agent: AgentChoice; rung: string | null } {
  const rungs = settings.escalate.slice(0, failures);
  const first = chooseAgent(settings, 'main', env, dir);
  const agent = rungs.map(parseRung).reduce((choice, { agent: name = choice.name, ...rest }) => {
    const other =
      name === choice.name
        ? choice
        : chooseAgent({ ...settings, 'fallback-agent': name, 'fallback-model': undefined }, 'fallback', env, dir);
    return { ...other, ...rest };
  }, first);
  const { efforts } = adapterOf(agent.name);
  if (agent.effort && !efforts.includes(agent.effort)) {
    const known = efforts.length > 0 ? `takes ${efforts.join(', ')}` : 'has no setting for effort';
    throw new UsageError(`--escalate: "${agent.effort}" cannot be used, because the ${agent.name} agent ${known}.`);
  }
  return { agent, rung: rungs.at(-1) ?? null };
}

/** Every agent that a run may call, the main one first. A rung has no role. */
export function agentsOf(run: Run, settings: Settings): (AgentChoice & { role?: AgentRole })[] {
  const { hasFallback, review } = limitsOf(run, settings);
  const roles: AgentRole[] = [
    'main',
    ...(hasFallback ? (['fallback'] as const) : []),
    ...(review || settings.audit || settings.acceptance ? (['review'] as const) : []),
  ];
  return [
    ...roles.map((role) => ({ role, ...chooseAgent(settings, role, run.env, run.record.dir) })),
    ...settings.escalate.map((_, index) => chooseRung(settings, index + 1, run.env, run.record.dir).agent),
  ];
}
