import type { Unlanded } from '../../host/workspace/types.js';
import type { Assignment } from '../../loop/facts.js';
import { oneLine } from '../../loop/format.js';
import { chooseAgent } from '../agent/choice.js';
import type { CallSpec } from '../agent/command.js';
import { MODES } from '../modes/registry.js';
import type { Scene } from '../modes/types.js';
import { bullets, compose, fill } from './brief.js';
import { promptSourceOf } from './source.js';

type Turn = Pick<Assignment, 'task' | 'iteration' | 'useFallback'>;

/** The prompt, agent and permissions for one iteration's call. */
export function callSpecFor(scene: Scene, turn: Turn, unlanded: Unlanded, guidance: string[]): CallSpec {
  const { run, memory } = scene;
  const source = promptSourceOf(run);
  const settings = run.settings(source.settings);
  const { sections, task, permission } = MODES[run.phase].brief(scene, turn.task.key, unlanded);
  const values = {
    TASK_ID: task.id,
    TASK_TITLE: oneLine(task.title).slice(0, 2000),
    TASK_FILE: memory.taskFile ?? '',
    ITERATION: String(turn.iteration),
  };
  const body = fill(source.body, {
    ...values,
    STORY_ID: task.id,
    SCOPE: run.record.scope || 'the whole project',
    SPECS_DIR: settings['specs-dir'],
    PROGRESS_FILE: memory.progressFile ?? '',
    COMPLETION_SIGNAL: settings['completion-phrase'],
  });
  const variables = { ...values, PHASE: run.phase, ROLE: 'work' };
  return {
    role: 'work',
    agent: chooseAgent(settings, turn.useFallback ? 'fallback' : 'main', run.env, run.record.dir),
    prompt: compose(body, [...sections, ['Guidance from the person who runs this loop', bullets(guidance)]]),
    permission: permission ?? (settings.dangerous ? 'all' : settings.permission),
    allowedCommands: memory.checks.map(({ command }) => command),
    variables: Object.fromEntries(Object.entries(variables).map(([name, value]) => [`RALPH_${name}`, value])),
    interactive: settings.interactive && permission === null,
  };
}
