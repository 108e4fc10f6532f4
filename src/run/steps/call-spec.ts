import { describePermission } from '../../agents/permissions/index.js';
import type { Assignment } from '../../loop/facts.js';
import { oneLine } from '../../loop/format.js';
import { chooseAgent } from '../agent/choice.js';
import { chooseRung } from '../agent/escalation.js';
import { promptSourceOf } from '../agent/prompt-source.js';
import { bullets, compose, fill } from '../agent/prompt-text.js';
import { PHASE_RULES } from '../phases/registry.js';
import type { CallSpec } from '../store/calls.js';
import { attemptsAt, type PhaseContext } from '../store/phase-state.js';
import type { Work } from '../store/work.js';

type Turn = Pick<Assignment, 'task' | 'iteration' | 'useFallback'>;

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
  const values = {
    TASK_ID: task.id,
    TASK_TITLE: oneLine(task.title).slice(0, 2000),
    TASK_FILE: state.taskFile ?? '',
    ITERATION: String(turn.iteration),
  };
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
    : chooseRung(
        { ...settings, model: task.model ?? settings.model },
        attemptsAt(state, key).count,
        run.env,
        run.record.dir,
      );
  const permission = most ?? (settings.dangerous ? 'all' : settings.permission);
  const checks = [...state.checks.flatMap(({ command, hidden }) => (hidden ? [] : command)), ...(task.verify ?? [])];
  const allowedCommands = [...checks, ...(most ? [] : settings['allow-command'])];
  const interactive = settings.interactive && most === null;
  const variables = { ...values, PHASE: run.phase, ROLE: promptName ?? 'work' };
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
    variables: Object.fromEntries(Object.entries(variables).map(([name, value]) => [`RALPH_${name}`, value])),
  };
}
