// Before the first call: earlier work is reclaimed, and the checks are run for a baseline.
import { RalphError } from '../../../loop/errors.js';
import { listSome } from '../../../loop/format.js';
import { readLeftover, stampsOf, updateLeftover } from '../../workspace/leftover.js';
import { readFolder } from '../../workspace/read-folder.js';
import { endSwap } from '../../workspace/save.js';
import { hasGit, workDirOf, type GitWorkDir } from '../../workspace/work-dir.js';
import type { PhaseContext, PhaseState } from '../../store/phase-state.js';
import { checkBranch, type Baseline } from '../../verify/baseline.js';
import { labelOf, nameFailures } from '../../verify/check-result.js';
import { requirePrograms } from '../../verify/programs.js';
import { reclaimWork } from './leftover.js';
import { openLanes } from './open-lanes.js';
import { buildQueue } from './task-queue.js';
import { requireWorktreeFits } from './worktree-fit.js';

export const SUBJECTS_KEPT = 6;

async function readRepository(context: PhaseContext, workDir: GitWorkDir): Promise<PhaseState> {
  await endSwap(workDir);
  const { outputs } = readLeftover(workDir);
  if (Object.keys(outputs).length > 0) {
    const still = (await readFolder(workDir)).files.filter(({ path, stamp }) => outputs[path] === stamp);
    updateLeftover(workDir, { outputs: stampsOf(still) });
  }
  const log = await workDir.git.attempt([
    'log',
    '--no-merges',
    '--no-show-signature',
    `-${SUBJECTS_KEPT}`,
    '--format=%<(100,trunc)%s',
  ]);
  const subjects = log.stdout
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
  return { ...(await reclaimWork(context, workDir)), subjects };
}

/** Throws where no iteration could be judged. */
function describeBaseline({ run }: PhaseContext, { results }: Baseline): string[] {
  const failures = results.filter(({ passed, halted }) => !passed && !halted);
  const [first] = failures;
  if (!first) return [];
  const hung = failures.filter(({ timedOut }) => timedOut);
  if (hung.length > 0)
    throw new RalphError(
      `Before any work, ${nameFailures(hung)}. Raise --check-timeout, or give a check that ends by itself with --validate.`,
    );
  const said = first.excerpt.trim().split('\n').at(-1);
  const lastLine = said ? [`Its last line: ${said}`] : [];
  if (run.settings()['require-green'])
    throw new RalphError([`--require-green: before any work, ${nameFailures(failures)}.`, ...lastLine].join(' '));
  const tests = failures.flatMap(({ failingTests }) => failingTests);
  return [
    `Failing before any work: ${listSome(failures.map(labelOf))}. The loop cannot end complete until that passes.`,
    ...(tests.length > 0 ? [`Failing tests: ${listSome(tests)}`] : lastLine),
  ];
}

export async function openBuild(found: PhaseContext): Promise<{ state: PhaseState; intro: string[] }> {
  const { run } = found;
  const workDir = workDirOf(found);
  requirePrograms(found.state.checks, run.env, run.record.dir);
  const context = hasGit(workDir) ? { ...found, state: await readRepository(found, workDir) } : found;
  const { concurrent } = buildQueue(context);
  const baseline = concurrent ? await openLanes(context) : await checkBranch(context, run.path('baseline'));
  if (concurrent || workDir.kind === 'worktree') await requireWorktreeFits(context, baseline);
  return { state: baseline.state, intro: describeBaseline(context, baseline) };
}
