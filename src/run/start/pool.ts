// Before a start with `--pool`: what would keep any host from helping.
import { Git } from '../../host/git/git.js';
import { RalphError, UsageError } from '../../loop/errors.js';
import { listSome, plural } from '../../loop/format.js';
import { planOf } from '../plan/tracking.js';
import { requirePoolKey } from '../pool/key.js';
import { remoteUrlOf, withoutLogin } from '../pool/pool.js';
import { PoolRemote } from '../pool/remote.js';
import type { PhaseContext } from '../store/phase-state.js';

/** Throws if the run cannot use its pool. Returns what a person should know. */
export async function checkPool({ run, location: { repo }, state }: PhaseContext): Promise<string[]> {
  const settings = run.settings();
  const { pool, parallel, copy, env } = settings;
  // A pool that ralph.toml names is no obstacle to an interview, a plan or a prompt.
  const isByFlag = run.record.resolved.sources.pool === '--pool';
  if (!pool || !repo || (!run.record.phases.includes('build') && !isByFlag)) return [];
  if (
    !run.record.phases.includes('build') ||
    (run.phase === 'build' && planOf(state.taskFile, state.tasks.text).reading === 'free-form')
  )
    throw new UsageError('--pool shares out the tasks of a plan, so it needs `start build` and a list of tasks.');
  const unfit = (['interactive', 'check-in-place', 'ephemeral'] as const).find((name) => settings[name]);
  if (unfit) throw new UsageError(`--${unfit} keeps a run on this machine, so it cannot go with --pool.`);
  const { key, warnings } = requirePoolKey(settings);
  const url = await remoteUrlOf(new Git(repo.root, run.env));
  if (!url) throw new RalphError('Hosts get the code through a git remote. Add one with `git remote add origin URL`.');
  await new PoolRemote(run, { ref: run.ref, root: repo.root, url, key }).tryPush();
  const staying = [...copy, ...Object.keys(env)];
  return [
    `Pool: ${pool}, ${plural(parallel, 'task')} at once, through ${withoutLogin(url)}`,
    ...(staying.length > 0 ? [`Not sent to the pool's hosts, which need their own: ${listSome(staying)}`] : []),
    ...warnings,
  ];
}
