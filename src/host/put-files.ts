// Puts a file into a project in one step, so that a full disk or a kill never leaves half of one.
import { chmodSync, chownSync, constants, copyFileSync, cpSync, lstatSync, readlinkSync } from 'node:fs';
import { realpathSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { retryWhileBusy } from './busy-files.js';
import { makeFolderFor, statEntry } from './entries.js';
import { encodeName } from './file-names.js';
import { syncFile, unlessMissing } from './files.js';
import { shortHash } from './home.js';

/** A file's draft always has the same name, so the step that is tried again removes one that a kill left. */
function replaceEntry(path: string, make: (draft: Buffer) => void): void {
  const draft = encodeName(join(dirname(path), `.ralph-draft-${shortHash(basename(path))}`));
  makeFolderFor(path);
  rmSync(draft, { force: true });
  try {
    make(draft);
    retryWhileBusy(() => renameSync(draft, encodeName(path)));
  } finally {
    rmSync(draft, { force: true });
  }
}

/** Node 24's `cpSync` fails on a link to a folder or to nothing. */
export function copyEntry(from: string, to: string): void {
  const source = encodeName(from);
  const isLink = lstatSync(source).isSymbolicLink();
  replaceEntry(to, (draft) =>
    isLink
      ? symlinkSync(readlinkSync(source, 'buffer'), draft)
      : copyFileSync(source, draft, constants.COPYFILE_FICLONE),
  );
}

/** Moves a file or a folder, also to another disk. */
export function moveEntry(from: string, to: string): void {
  if (statEntry(from)?.isDirectory()) cpSync(from, to, { recursive: true, verbatimSymlinks: true });
  else copyEntry(from, to);
  rmSync(encodeName(from), { recursive: true });
}

/** Gives a file new content. It keeps its mode, and under root its owner. */
export function rewriteFile(path: string, content: Buffer | string): void {
  const old = statEntry(path);
  replaceEntry(path, (draft) => {
    writeFileSync(draft, content, { mode: old ? 0o600 : 0o666 });
    syncFile(draft);
    if (old && process.getuid?.() === 0) chownSync(draft, old.uid, old.gid);
    if (old) chmodSync(draft, old.mode);
  });
}

/** As `rewriteFile`, through any symbolic link. */
export function writeUserText(path: string, text: string): void {
  rewriteFile(unlessMissing(() => realpathSync(path)) ?? path, text);
}
