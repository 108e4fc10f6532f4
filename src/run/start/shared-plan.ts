// Names a plan so that every clone of its repository arrives at the same name.
import { join, resolve } from 'node:path';
import * as z from 'zod/mini';
import { unlessMissing } from '../../host/files.js';
import { Git } from '../../host/git/git.js';
import { findRepository, pushRemote } from '../../host/git/repository.js';
import { shortHash } from '../../host/home.js';
import { canonicalPath, relativePath } from '../../host/paths.js';
import { once, readRecord } from '../../host/records.js';
import type { RunRef } from '../../loop/facts.js';
import { taskFileOf } from '../plan/task-source.js';
import { text } from '../store/fact-schemas.js';
import { runPath } from '../store/paths.js';
import type { Run } from '../store/run.js';
import { workBranch } from '../workspace/branch.js';

const sharedPlanSchema = z.nullable(z.object({ id: text, name: text }));
export type SharedPlan = NonNullable<z.infer<typeof sharedPlanSchema>>;

const OVER_NETWORK = /^(?:[\w+]+:\/\/(?:[^/]*@)?([^/:]+)(?::\d+)?\/|(?:[^/@]*@)?([^/:]{2,}):(?!\/\/))(.*)$/;

/** The same for one repository over SSH and HTTPS, with or without a login, a port and `.git`. */
export function repositoryNameOf(url: string, root: string): string {
  const [, host, scpHost, path] = OVER_NETWORK.exec(url) ?? [];
  if (path !== undefined) return `${host ?? scpHost}/${path.replace(/^\/+|(\.git)?\/*$/g, '')}`.toLowerCase();
  const folder = resolve(root, url.replace(/^file:\/\//, ''));
  return unlessMissing(() => canonicalPath(folder)) ?? folder;
}

/** Null for a run that builds no plan, or one that nobody else can have. */
export async function findSharedPlan(run: Run): Promise<SharedPlan | null> {
  const { dir, phases } = run.record;
  const repo = phases.includes('build') && !run.isStartedByJob ? await findRepository(dir, run.env) : null;
  const remote = repo && (await pushRemote(repo.root));
  if (!repo || !remote) return null;
  const git = new Git(repo.root, run.forgeEnv);
  const branch = (await workBranch(git, run.settings(), repo.branch)) ?? repo.branch;
  const taskFile = taskFileOf(run, repo.branch);
  if (!branch || !taskFile) return null;
  const repository = repositoryNameOf(await git.run(['remote', 'get-url', '--push', remote]), repo.root);
  const path = relativePath(repo.root, join(dir, taskFile));
  return { id: shortHash(JSON.stringify([repository, branch, path]), 24), name: `${path} on ${branch} of ${remote}` };
}

const pathOf = (ref: RunRef): string => runPath(ref, 'shared-plan.json');

/** On record, because the run may check out another branch. */
export const sharedPlanOf = (run: Run): Promise<SharedPlan | null> =>
  once(pathOf(run.ref), sharedPlanSchema, () => findSharedPlan(run));

export const readSharedPlan = (ref: RunRef): SharedPlan | null => readRecord(pathOf(ref), sharedPlanSchema);
