// The plan that `add --file` names, as it is when the request is added.
import { isAbsolute, resolve } from 'node:path';
import type { Git } from '../../host/git/git.js';
import { UsageError } from '../../loop/errors.js';
import { listSome } from '../../loop/format.js';
import { splitSetting } from '../../tasks/bundle.js';
import { parsePlan } from '../../tasks/registry.js';
import { survey } from '../../tasks/select.js';
import { inProject } from '../plan/project-files.js';
import { namedTaskFile, readTaskText } from '../plan/task-source.js';
import { findPhaseState } from '../store/phase-state.js';
import { unendedRuns, type RunRecord } from '../store/run-record.js';
import { JOB_FOLDER } from '../workspace/job-files.js';

export interface GivenPlan {
  /** Its path in the worktree, and as the person knows it. */
  file: string;
  shown: string;
  text: string;
  isInProject: boolean;
  isCommitted: boolean;
}

/** As many parts as the longest path has by which a format is known. */
const TELLING_PARTS = 4;

function requireWork(file: string, text: string): void {
  const plan = parsePlan(file, text);
  const { ready, held } = survey(plan);
  if (plan.reading === 'free-form' || ready.length > 0) return;
  const why = listSome([...plan.problems, ...held.map(({ task, why }) => `${task.title} (${why})`)], 3, '; ');
  throw new UsageError(`${file} has no open task that an agent could start on${why ? `: ${why}` : '.'}`);
}

/** `git` is that of the project's folder. A plan in the project keeps its place, so that its ticks land with the work. */
export async function readGivenPlan({ dir, loop }: RunRecord, git: Git, given: string): Promise<GivenPlan> {
  const shown = inProject(dir, namedTaskFile(dir, given));
  const text = readTaskText(dir, shown);
  if (text === null) throw new UsageError(`The plan ${given} does not exist.`);
  requireWork(shown, text);
  if (unendedRuns(loop).some((ref) => findPhaseState({ ...ref, phase: 'build' })?.taskFile === shown))
    throw new UsageError(`A loop is building ${shown} in this checkout, so its tasks would be paid for twice.`);
  if (!shown.startsWith('../') && !isAbsolute(shown)) {
    const changes = await git.run(['--no-optional-locks', 'status', '--porcelain', '--ignored', '--', shown]);
    return { file: shown, shown, text, isInProject: true, isCommitted: changes === '' };
  }
  if (splitSetting(text).setting !== undefined)
    throw new UsageError(`${given} is read with the settings beside it. Move it into the project, with those.`);
  const tail = resolve(dir, shown).split(/[\\/]/).slice(1).slice(-TELLING_PARTS);
  return {
    file: [JOB_FOLDER, 'given', ...tail].join('/'),
    shown: given,
    text,
    isInProject: false,
    isCommitted: false,
  };
}
