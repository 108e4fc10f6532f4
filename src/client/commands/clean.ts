import { rmSync } from 'node:fs';
import { Git } from '../../host/git/git.js';
import { findRepository } from '../../host/git/repository.js';
import { UsageError } from '../../loop/errors.js';
import type { RunRef } from '../../loop/facts.js';
import { plural } from '../../loop/format.js';
import { listRuns, runPath } from '../../run/store/paths.js';
import { readCheckout, readEnd } from '../../run/store/run-record.js';
import { count } from '../../settings/kinds.js';
import type { Invocation } from '../invocation.js';
import { loopHere } from '../naming.js';
import { print } from '../terminal.js';

const DEFAULT_KEEP = '5';

function parseKeep(raw: unknown): number {
  const { schema, expects } = count;
  const keep = schema.safeParse(raw);
  if (keep.success) return keep.data;
  throw new UsageError(`--keep must be ${expects}, got ${JSON.stringify(raw)}`);
}

async function refsOf(git: Git, { run }: RunRef): Promise<{ ref: string; commit: string }[]> {
  const listed = await git.run(['for-each-ref', '--format=%(refname) %(objectname:short)', `refs/ralph/${run}/`]);
  return [...listed.matchAll(/(\S+) (\S+)/g)].map(([, ref = '', commit = '']) => ({ ref, commit }));
}

export async function clean({ options, dir, env }: Invocation): Promise<void> {
  const keep = parseKeep(options.keep ?? DEFAULT_KEEP);
  const loop = loopHere(dir);
  if (!loop) return print('No loop has run in this folder, so there is nothing to remove.');
  const runs = listRuns(loop);
  const older = runs.slice(0, Math.max(0, runs.length - keep));
  // A run that no worker has taken up yet has no end either.
  const ended = older.filter((run) => readEnd(run));
  const repo = await findRepository(readCheckout(loop)?.dir ?? dir, env);
  const git = repo && new Git(repo.root, env);
  const verb = options.dryRun ? 'Would remove' : 'Removed';

  let refCount = 0;
  for (const run of ended) {
    // Refs go first: without its folder, a run's refs would never be looked for again.
    for (const { ref, commit } of git ? await refsOf(git, run) : []) {
      if (!options.dryRun) await git?.run(['update-ref', '-d', ref]);
      print(`${verb} ${ref} (${commit})`);
      refCount++;
    }
    if (!options.dryRun) rmSync(runPath(run), { recursive: true, force: true });
    print(`${verb} run ${run.run}`);
  }
  for (const { run } of older.filter((each) => !ended.includes(each))) print(`Kept run ${run}, which has not ended.`);
  const gone =
    ended.length > 0 ? `${verb} ${plural(ended.length, 'run')} and ${plural(refCount, 'ref')}` : 'Nothing to remove';
  print(`${gone}. The ledger and ${plural(runs.length - ended.length, 'run')} stay.`, 'bold');
  if (refCount > 0 && !options.dryRun) print('Until git prunes it, `git branch NAME COMMIT` brings such work back.');
}
