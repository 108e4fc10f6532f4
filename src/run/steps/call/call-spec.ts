import { describePermission } from '../../../agents/permissions/index.js';
import type { Assignment } from '../../../loop/facts.js';
import { callVariablesOf, placeholdersOf } from '../../agent/call-variables.js';
import { chooseAgent } from '../../agent/choice.js';
import { chooseRung } from '../../agent/escalation.js';
import { promptSourceOf } from '../../agent/prompt-source.js';
import { bullets, compose, fill } from '../../agent/prompt-text.js';
import { PHASE_RULES } from '../../phases/registry.js';
import type { CallPlace } from '../../phases/types.js';
import { tasksByKey } from '../../plan/tracking.js';
import type { CallSpec } from '../../store/calls.js';
import type { PhaseContext } from '../../store/phase-state.js';
import { appCommandsFor, permissionIn } from '../../verify/app/prompt.js';

type Turn = Pick<Assignment, 'task' | 'iteration' | 'useFallback' | 'attempts'>;

/** The agent for one iteration's call. */
export function agentFor(context: PhaseContext, turn: Turn): Pick<CallSpec, 'agent' | 'rung'> {
  const { run, state } = context;
  const { promptName } = PHASE_RULES[run.phase].judgeOf(turn.task.key);
  const settings = run.settings(promptSourceOf(run, promptName).settings);
  const role = turn.useFallback ? 'fallback' : promptName && 'review';
  if (role) return { agent: chooseAgent(settings, role, run.env, run.record.dir), rung: null };
  const own = run.phase === 'build' ? tasksByKey(state.taskFile, state.tasks).get(turn.task.key)?.model : null;
  return chooseRung({ ...settings, model: own ?? settings.model }, turn.attempts ?? 0, run.env, run.record.dir);
}

/** The prompt, agent and permissions for one iteration's call. */
export async function callSpecFor(
  context: PhaseContext,
  turn: Turn,
  place: CallPlace,
  guidance: string[],
): Promise<CallSpec> {
  const { run, state } = context;
  const { key } = turn.task;
  const judge = PHASE_RULES[run.phase].judgeOf(key);
  const { promptName } = judge;
  const { sections, handover, task, permission: most, mayDo } = await judge.brief(context, key, place);
  const source = promptSourceOf(run, promptName);
  const settings = run.settings(source.settings);
  const values = placeholdersOf(context, task, turn);
  const body = fill(source.body, {
    ...values,
    STORY_ID: task.id,
    SCOPE: run.record.scope || 'the whole project',
    SPECS_DIR: settings['specs-dir'],
    PROGRESS_FILE: state.progressFile ?? '',
    COMPLETION_SIGNAL: settings['completion-phrase'],
  });
  const choice = agentFor(context, turn);
  const permission = most ?? permissionIn(settings);
  const checks = [...state.checks.flatMap(({ command, hidden }) => (hidden ? [] : command)), ...(task.verify ?? [])];
  const allowedCommands = [
    ...checks,
    ...appCommandsFor(context, permission),
    ...(most ? [] : settings['allow-command']),
  ];
  const interactive = settings.interactive && most === null;
  // An argument has little room.
  const isArgument = interactive || choice.agent.promptAsArgument;
  return {
    role: 'work',
    ...choice,
    permission,
    allowedCommands,
    interactive,
    prompt: compose(body, [
      ...sections,
      ...(handover && !isArgument ? await handover() : []),
      ['What you may do', mayDo ?? (!interactive && describePermission(permission, allowedCommands))],
      ['Guidance from the person who runs this loop', bullets(guidance)],
    ]),
    variables: callVariablesOf(run, values, promptName ?? 'work'),
  };
}
