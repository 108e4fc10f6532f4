// Patches for a person to read, whatever their git config says and however large they are.
import { join } from 'node:path';
import { inScratchDir, readSlice, sizeOf } from '../files.js';
import type { Git } from './git.js';

const PLAIN = [
  '--no-color',
  '--no-ext-diff',
  '--no-textconv',
  '--no-relative',
  '--find-renames',
  '--src-prefix=a/',
  '--dst-prefix=b/',
  '--submodule=short',
];

/** At most `maxBytes` of it, in whole lines. `from` is null for a first commit. */
export function patchBetween(
  git: Git,
  from: string | null,
  to: string,
  maxBytes: number,
): Promise<{ patch: string; isCut: boolean }> {
  return inScratchDir(async (dir) => {
    const path = join(dir, 'patch');
    const config = ['-c', 'core.quotePath=false', '-c', 'diff.suppressBlankEmpty=false'];
    await git.run([...config, 'diff', ...PLAIN, `--output=${path}`, await git.treeish(from), to, '--']);
    const [patch, isCut] = [readSlice(path, 0, maxBytes), sizeOf(path) > maxBytes];
    return { patch: isCut ? patch.slice(0, patch.lastIndexOf('\n') + 1) : patch, isCut };
  });
}
