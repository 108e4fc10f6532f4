// `start all` in an empty folder makes it a repository, so that the first task already ends in a commit.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { listNames } from '../../host/files.js';
import { Git } from '../../host/git/git.js';
import { findRepository } from '../../host/git/repository.js';
import { findProgram } from '../../host/install.js';
import { preflight } from './preflight.js';
import type { PlannedRun } from './request.js';

const NO_CONTENT = /^(?:\.DS_Store|Thumbs\.db|desktop\.ini|ralph(?:-local)?\.toml)$/;

function needsRepository({ record, repo }: PlannedRun): boolean {
  const isWhole = record.phases.includes('specs') && record.phases.includes('build');
  return (
    isWhole &&
    !repo &&
    listNames(record.dir).every((name) => NO_CONTENT.test(name)) &&
    findProgram('git', record.env) !== null
  );
}

/** As `preflight`, with the run as it then stands. A start that is refused leaves the folder empty. */
export async function prepareStart(planned: PlannedRun): Promise<PlannedRun & { intro: string[] }> {
  if (!needsRepository(planned)) return { ...planned, intro: await preflight(planned) };
  const { record } = planned;
  await new Git(record.dir, record.env).run(['init', '--quiet']);
  try {
    const begun = { record, repo: await findRepository(record.dir, record.env) };
    return { ...begun, intro: ['The folder was empty, and is now a git repository.', ...(await preflight(begun))] };
  } catch (error) {
    rmSync(join(record.dir, '.git'), { recursive: true, force: true });
    throw error;
  }
}
