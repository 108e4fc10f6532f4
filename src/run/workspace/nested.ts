// A folder with a .git of its own, as a project generator leaves one, is a single opaque entry to git.
import { join } from 'node:path';
import { moveEntry } from '../../host/put-files.js';
import { Git } from '../../host/git/git.js';
import type { GitWorkDir } from './work-dir.js';

/** Makes ordinary folders of the repositories that a call created. A clone is someone else's code, and stays as it is. */
export async function adoptNested(
  { root, git, keptDir }: GitWorkDir,
  folders: string[],
  name: string,
): Promise<string[]> {
  const notes: string[] = [];
  for (const folder of folders) {
    const inner = new Git(join(root, folder), git.env);
    const isPlain = (await inner.attempt(['rev-parse', '--git-dir'])).stdout === '.git';
    if (!isPlain || (await inner.attempt(['remote'])).stdout) {
      notes.push(`${folder} is a clone of another repository, and is not committed.`);
      continue;
    }
    const kept = join(keptDir, name, folder, '.git');
    moveEntry(join(root, folder, '.git'), kept);
    notes.push(`${folder} had a .git of its own. Its files count as this project's, and its history is in ${kept}.`);
  }
  return notes;
}
