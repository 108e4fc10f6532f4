import { describePermission } from '../../../agents/permissions/index.js';
import type { Assignment } from '../../../loop/facts.js';
import { callVariablesOf, placeholdersOf } from '../../agent/call-variables.js';
import { chooseAgent } from '../../agent/choice.js';
import { chooseRung } from '../../agent/escalation.js';
import { promptSourceOf } from '../../agent/prompt-source.js';
import { bullets, compose, fill } from '../../agent/prompt-text.js';
import { PHASE_RULES } from '../../phases/registry.js';
import type { CallSpec } from '../../store/calls.js';
import type { PhaseContext } from '../../store/phase-state.js';
import type { Work } from '../../store/work.js';

type Turn = Pick<Assignment, 'task' | 'iteration' | 'useFallback' | 'attempts'>;

/** The prompt, agent and permissions for one iteration's call. */
export function callSpecFor(context: PhaseContext, turn: Turn, waiting: Work, guidance: string[]): CallSpec {
  const { run, state } = context;
  const { key } = turn.task;
  const {
    sections,
    task,
    permission: most,
    promptName,
  } = PHASE_RULES[run.phase].judgeOf(key).brief(context, key, waiting);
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
  const role = turn.useFallback ? 'fallback' : promptName && 'review';
  const choice = role
    ? { agent: chooseAgent(settings, role, run.env, run.record.dir), rung: null }
    : chooseRung({ ...settings, model: task.model ?? settings.model }, turn.attempts ?? 0, run.env, run.record.dir);
  const permission = most ?? (settings.dangerous ? 'all' : settings.permission);
  const checks = [...state.checks.flatMap(({ command, hidden }) => (hidden ? [] : command)), ...(task.verify ?? [])];
  const allowedCommands = [...checks, ...(most ? [] : settings['allow-command'])];
  const interactive = settings.interactive && most === null;
  return {
    role: 'work',
    ...choice,
    permission,
    allowedCommands,
    interactive,
    prompt: compose(body, [
      ...sections,
      ['What you may do', !interactive && describePermission(permission, allowedCommands)],
      ['Guidance from the person who runs this loop', bullets(guidance)],
    ]),
    variables: callVariablesOf(run, values, promptName ?? 'work'),
  };
}
