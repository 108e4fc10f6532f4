// Tells the `RALPH_` variables that mean something from those that do not.
import { closest, distance } from 'fastest-levenshtein';
import { KEYS, variablesOf } from './table.js';

const prefixed = (names: string): string[] => names.split(' ').map((name) => `RALPH_${name}`);

/** Read before any project is known, so `.env` is too late for them. */
const OF_THE_MACHINE = prefixed('HOME TEMPORAL_BIN DEBUG SHELL MAC_TOOLS');
/** What the runner gives to agents, checks and notifications, any of which may run this command in turn. */
const GIVEN_BY_US = prefixed(
  'ARGUMENTS CALL RUNTIME_PART PHASE ROLE ITERATION TASK_ID TASK_TITLE LANE PORT AGENT_PERMISSION AGENT_MODEL AGENT_MODE AGENT_HOOK AGENT_POLICY EVENT MESSAGE',
);
const NEAR_ENOUGH = 4;

/** A sentence about each variable that has no effect. Values are left out, since they may be secret. */
export function describeUnused(variables: NodeJS.ProcessEnv, place: '.env' | 'environment'): string[] {
  const settings = ['RALPH_CONFIG', ...KEYS.flatMap(variablesOf).map((name) => name.replace('!', ''))];
  const where = place === '.env' ? '.env: ' : '';
  return Object.keys(variables).flatMap((name) => {
    if (!name.startsWith('RALPH_') || settings.includes(name) || GIVEN_BY_US.includes(name)) return [];
    if (OF_THE_MACHINE.includes(name)) return where ? `${where}${name} has no effect here; set it in your shell.` : [];
    const nearest = closest(name.toUpperCase(), [...settings, ...OF_THE_MACHINE]);
    const hint = distance(name.toUpperCase(), nearest) <= NEAR_ENOUGH ? `; did you mean ${nearest}?` : '.';
    return `${where}${name} is not a setting, and has no effect${hint}`;
  });
}
