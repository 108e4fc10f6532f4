// What `init` tells the person.
import { columns } from '../terminal.js';
import { mcpClientsAmong } from '../../service/local/init/mcp-entries.js';
import type { Survey } from '../../service/local/init/survey.js';
import { PROPOSED_DAILY_USD } from '../../service/local/init/templates.js';

export function describeSurvey({ stacks, agents, checks, taskFile, doubt, ownPrompts }: Survey): string {
  const rows = [
    ['Stack', stacks.map(({ name }) => name).join(', ') || 'none recognised'],
    ['Agents', agents.join(', ') || 'none on PATH'],
    ['Checks', checks.source ? `${checks.commands.join('; ')} (from ${checks.source})` : 'none found'],
    ['Tasks', taskFile ?? doubt ?? ''],
    ['Prompts', [...ownPrompts.values()].join(', ')],
  ];
  return columns(rows.filter(([, text]) => text));
}

function nextCommand({ taskFile, doubt, hasSpecs, ownPrompts }: Survey): string[] {
  if (doubt) return ['ralph-client start build --task-file FILE', 'build from one of the task files'];
  if (taskFile) return ['ralph-client start build', `work through ${taskFile}`];
  if (hasSpecs) return ['ralph-client start all', 'plan from the specs, then build'];
  if (ownPrompts.has('build') && !ownPrompts.has('plan')) return ['ralph-client start build', 'run your build prompt'];
  return ['ralph-client start all "your idea"', 'interview, plan and build'];
}

export function describeNext(
  survey: Survey,
  has: { agent: boolean; checks: boolean; git: boolean; cap: boolean; mcp: boolean },
): string {
  const notes = [
    !has.agent && 'No agent was found. Install one (`ralph-client doctor` says how), or set agent-cmd in ralph.toml.',
    !has.checks && 'Work is labelled unverified until there is a check. List one under Validation in AGENTS.md.',
    !has.git && 'Without git, work cannot be committed or rolled back. Run `ralph-client init --git`.',
  ];
  const cap = [`ralph-client usage --daily-cap ${PROPOSED_DAILY_USD}`, 'cap what all your projects spend in a day'];
  const mcp = ['ralph-client init --mcp', 'let the agent that you talk to hand over work'];
  const offersMcp = !has.mcp && mcpClientsAmong(survey.agents).length > 0;
  const steps = [
    ['ralph-client doctor', 'check the set-up'],
    ...(has.cap ? [] : [cap]),
    ...(offersMcp ? [mcp] : []),
    nextCommand(survey),
  ];
  return [...notes.filter(Boolean), 'Next:', columns(steps.map((row) => ['', ...row]))].join('\n');
}
