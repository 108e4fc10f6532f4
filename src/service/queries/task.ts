import { existsSync } from 'node:fs';
import { Git } from '../../host/git/git.js';
import { RalphError } from '../../loop/errors.js';
import type { Phase } from '../../loop/facts.js';
import { currentSetAside, findTask, readProjectTasks, withJobTasks } from '../../run/plan/project-tasks.js';
import { hasLanded } from '../../run/plan/task-history.js';
import { checkOutput } from '../../run/report/log.js';
import { recordOfTask, type TaskRecord } from '../../run/report/task-record.js';
import { savedCommitOf, taskVersion } from '../../run/report/versions.js';
import { readIterationRecord } from '../../run/store/iterations.js';
import { Ledger } from '../../run/store/ledger.js';
import { callPath } from '../../run/store/paths.js';
import { Run } from '../../run/store/run.js';
import type { ProjectInput } from '../catalogue.js';
import type { Context } from '../context.js';
import { folderOf, redactorOf } from '../projects/project.js';

export interface TaskView {
  workflowId: string;
  id: string;
  hasOwnId: boolean;
  title: string;
  details: string;
  dependsOn: string[];
  /** A task is `landed` but not done when its work is on a work branch. */
  state: 'done' | 'landed' | 'question' | 'held' | 'set-aside' | 'open';
  /** Whether it was for an issue or a pull request, where it is also decided on. */
  isErrand: boolean;
  /** The commit with its work that has not landed. */
  keptCommit: string | null;
  history: TaskRecord | null;
  /** For each of the history's attempts, its phase. Null once `clean` has removed its logs. */
  phases: (Phase | null)[];
  version: string;
}

export interface CheckView {
  command: string;
  passed: boolean;
  durationMs: number;
  output: string;
}

export async function task(_context: Context, { loop, id }: ProjectInput<'task'>): Promise<TaskView> {
  const [dir, redact] = [folderOf(loop), redactorOf(loop)];
  const project = readProjectTasks(loop, dir);
  const known = findTask(withJobTasks(project), id);
  const [setAside, history] = [currentSetAside(known, project), recordOfTask(known, project, Ledger.of(loop).rows())];
  const keptCommit = await savedCommitOf(new Git(dir, process.env), loop, known);
  const phaseOf = ({ run, seq }: { run: string; seq: number }): Phase | null =>
    (['build', 'prompt'] as const).find((phase) => existsSync(callPath({ loop, run, phase, seq }))) ?? null;
  const held = setAside && (setAside.isHeldByStrict ? 'held' : setAside.question ? 'question' : 'set-aside');
  return {
    workflowId: loop,
    id: known.id,
    hasOwnId: known.name.id !== null,
    title: known.name.title,
    details: redact(known.task?.details ?? ''),
    dependsOn: known.task?.dependsOn ?? [],
    state: known.task?.done ? 'done' : (held ?? (hasLanded(known) ? 'landed' : 'open')),
    isErrand: !project.tasks.includes(known),
    keptCommit,
    history: history && {
      ...history,
      answers: history.answers.map(redact),
      decisions: history.decisions.map((each) => ({ ...each, text: redact(each.text) })),
    },
    phases: known.attempts.map(phaseOf),
    version: taskVersion(known, keptCommit),
  };
}

export async function checks(_context: Context, ref: ProjectInput<'checks'>): Promise<{ checks: CheckView[] }> {
  const record = readIterationRecord(callPath(ref));
  if (!record) throw new RalphError('That attempt has not ended, or `clean` has removed its logs.');
  const run = Run.open(ref);
  const views = record.checks.map(async ({ command, passed, durationMs }, index) => ({
    command: run.redact(command),
    passed,
    durationMs,
    output: await checkOutput(run, callPath(ref), record, index),
  }));
  return { checks: await Promise.all(views) };
}
