// Refuses a decision if its task or branch has changed since the person saw it.
import { Git } from '../../host/git/git.js';
import { acquireLock } from '../../host/lock.js';
import { Outdated } from '../../loop/errors.js';
import { findTask } from '../../run/plan/project-tasks.js';
import { savedCommitOf, taskVersion } from '../../run/report/versions.js';
import { checkoutPath } from '../../run/store/paths.js';
import { openProject } from '../projects/project.js';

/** Something that is decided on, and how to tell its version now. */
export interface Matter {
  name: string;
  versionNow: () => string | null | Promise<string | null>;
}

export const taskMatter = (loop: string, id: string): Matter => ({
  name: id,
  async versionNow() {
    const project = openProject(loop);
    const known = findTask(project, id);
    return taskVersion(known, await savedCommitOf(new Git(project.dir, process.env), loop, known));
  },
});

/** Such decisions take turns, so that of two on one version the second finds that it has passed. */
export async function ifCurrent<T>(
  { loop, version }: { loop: string; version?: string },
  matter: Matter,
  decide: () => Promise<T>,
): Promise<T> {
  if (version === undefined) return decide();
  const release = await acquireLock(checkoutPath(loop, 'decision-lock'));
  try {
    if ((await matter.versionNow()) !== version) throw new Outdated(`${matter.name} has been decided or has changed`);
    return await decide();
  } finally {
    release();
  }
}
