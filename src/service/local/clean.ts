// Removes old runs with their refs, and what is kept for projects that are gone.
import { existsSync, rmSync } from 'node:fs';
import { listNames } from '../../host/files.js';
import { Git } from '../../host/git/git.js';
import { findRepository } from '../../host/git/repository.js';
import type { RunRef } from '../../loop/facts.js';
import { plural } from '../../loop/format.js';
import { readProjectTasks } from '../../run/plan/project-tasks.js';
import { RUNS_KEPT, runsThatWait, waitingBranchesIn } from '../../run/report/old-runs.js';
import { listRequests } from '../../run/requests/request-record.js';
import { LEDGER_FILE } from '../../run/store/ledger.js';
import { checkoutPath, listLoops, listRuns, refPrefixOf, runPath } from '../../run/store/paths.js';
import { readCheckout, readEnd, unendedRuns } from '../../run/store/run-record.js';
import { listSchedules } from '../../run/store/schedules.js';
import type { ProjectInput } from '../catalogue.js';
import type { Context } from '../context.js';
import { placeOf } from '../projects/project.js';

async function refsOf(git: Git, { run }: RunRef): Promise<{ ref: string; commit: string }[]> {
  const listed = await git.run(['for-each-ref', '--format=%(refname) %(objectname:short)', refPrefixOf(run)]);
  return [...listed.matchAll(/(\S+) (\S+)/g)].map(([, ref = '', commit = '']) => ({ ref, commit }));
}

/** The ledger stays, because what was spent still counts against the caps. */
export function cleanDeleted(dryRun: boolean, print: (line: string) => void): void {
  const gone = listLoops().flatMap((loop) => {
    const dir = readCheckout(loop)?.dir;
    return dir && !existsSync(dir) ? { loop, dir } : [];
  });
  for (const { loop, dir } of gone) {
    const [schedule] = listSchedules(loop);
    if (schedule)
      print(`Kept ${dir}, which has a schedule. Run \`ralph-client schedule delete ${schedule.name}\` first.`);
    else if (unendedRuns(loop).length > 0)
      print(`Kept ${dir}, whose run has not ended. Run \`ralph-client stop ${loop}\` first.`);
    else {
      print(
        `${dryRun ? 'Would remove' : 'Removed'} the state of ${dir}, with ${plural(listRuns(loop).length, 'run')}. Its ledger stays.`,
      );
      // What names the folder goes last, so that a removal which was cut short is found again.
      const names = listNames(checkoutPath(loop)).filter((name) => ![LEDGER_FILE, 'checkout.json'].includes(name));
      for (const name of dryRun ? [] : [...names, 'checkout.json'])
        rmSync(checkoutPath(loop, name), { recursive: true, force: true });
    }
  }
  if (gone.length === 0) print('Every project still has its folder, so there is nothing to remove.');
}

interface Cleaning {
  keep?: number;
  dryRun: boolean;
  env: NodeJS.ProcessEnv;
}

/** Tells `print` of each thing as it goes, and returns the sentences that sum it up. */
export async function cleanRuns(
  loop: string,
  { keep = RUNS_KEPT, dryRun, env }: Cleaning,
  print: (line: string) => void,
): Promise<string[]> {
  const runs = listRuns(loop);
  const older = runs.slice(0, Math.max(0, runs.length - keep));
  const folder = readCheckout(loop)?.dir ?? checkoutPath(loop);
  // This also sums up the tasks' history before its source goes.
  const project = readProjectTasks(loop, folder);
  const waiting = runsThatWait(project, await waitingBranchesIn(folder, project, env));
  // A run that no worker has begun yet has no end either.
  const ended = older.filter((run) => readEnd(run) && !waiting.has(run.run));
  const repo = await findRepository(folder, env);
  const git = repo && new Git(repo.root, env);
  const verb = dryRun ? 'Would remove' : 'Removed';

  let refCount = 0;
  for (const run of ended) {
    // Refs go first: without its folder, a run's refs would never be looked for again.
    for (const { ref, commit } of git ? await refsOf(git, run) : []) {
      if (!dryRun) await git?.run(['update-ref', '-d', ref]);
      print(`${verb} ${ref} (${commit})`);
      refCount++;
    }
    if (!dryRun) rmSync(runPath(run), { recursive: true, force: true });
    print(`${verb} run ${run.run}`);
  }
  for (const { run } of older.filter((each) => !ended.includes(each)))
    print(readEnd({ loop, run }) ? `Kept run ${run}: ${waiting.get(run)}.` : `Kept run ${run}, which has not ended.`);
  const gone =
    ended.length > 0 ? `${verb} ${plural(ended.length, 'run')} and ${plural(refCount, 'ref')}` : 'Nothing to remove';
  const advice =
    refCount > 0 && !dryRun ? ['Until git prunes it, `git branch NAME COMMIT` brings such work back.'] : [];
  return [`${gone}. The ledger and ${plural(runs.length - ended.length, 'run')} stay.`, ...advice];
}

/** The runs of the requests that have landed or were dropped. Their records and their ledgers stay. */
export async function cleanRequests(loop: string, cleaning: Cleaning, print: (line: string) => void): Promise<void> {
  for (const { name, closed, asked } of listRequests(loop)) {
    if (!closed || listRuns(asked.loop).length === 0) continue;
    const [summary] = await cleanRuns(asked.loop, { ...cleaning, keep: 0 }, print);
    print(`${name}, which has ${closed === 'landed' ? 'landed' : 'been dropped'}: ${summary}`);
  }
}

export async function clean(context: Context, { loop }: ProjectInput<'clean'>): Promise<{ message: string }> {
  const summary = await cleanRuns(loop, { dryRun: false, env: placeOf(context, loop).env }, context.say);
  return { message: summary.join(' ') };
}
