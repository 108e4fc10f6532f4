// What is checked before a job for an issue or a request, or a queue of issues, is started.
import type { Tracker } from '../../forges/tracker.js';
import { pushRemote } from '../../host/git/repository.js';
import { RalphError, UsageError } from '../../loop/errors.js';
import { checkTarget, trackerOf, type Target } from '../forge/target.js';
import { preflight } from '../start/preflight.js';
import type { PlannedRun } from '../start/request.js';
import { runOf } from '../store/run.js';

/** As for a free prompt, since the checkout's own plan and branch play no part. */
export async function preflightForJob({ record, repo }: PlannedRun): Promise<string[]> {
  const alone = {
    prompt: 'A job',
    pr: false,
    follow: false,
    merge: false,
    worktree: false,
    parallel: 1,
    pool: undefined,
  };
  const resolved = { ...record.resolved, settings: { ...runOf(record).settings(), ...alone } };
  const lines = await preflight({ repo, record: { ...record, phases: ['prompt'], resolved } });
  return lines.filter((line) => !line.startsWith('Prompt:'));
}

/** Throws if no issue could be worked on. `intro` is what a person should know as it starts. */
export async function prepareForIssues({
  record,
  repo,
}: PlannedRun): Promise<{ target: Target; tracker: Tracker; intro: string[] }> {
  const run = runOf(record);
  const settings = run.settings();
  const unfit = (['branch', 'interactive', 'ephemeral', 'prompt'] as const).find((key) => settings[key]);
  if (unfit)
    throw new UsageError(`An issue has a branch, a prompt and a loop of its own, so --${unfit} cannot go with it.`);
  const remote = repo && (await pushRemote(repo.root));
  if (!remote) throw new RalphError('Issues need a git repository with a remote.');
  const intro = await preflightForJob({ record, repo });
  const target = await checkTarget(run, remote, null);
  const tracker = await trackerOf(run, target);
  await tracker.checkAccess();
  return {
    target,
    tracker,
    intro: [...intro, `Pull requests go to ${target.base} of ${target.url}`],
  };
}
