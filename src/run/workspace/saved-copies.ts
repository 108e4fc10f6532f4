import { rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { hasRoomForFile, isRegularFile } from '../../host/entries.js';
import { copyEntry } from '../../host/put-files.js';
import { encodeName } from '../../host/file-names.js';
import { isReadable, listNames, makePrivateDir, syncFile, unlessMissing } from '../../host/files.js';
import { isUnread, stampOf } from '../../host/stamps.js';
import type { FileState } from '../store/work.js';

/** Byte-exact copies of the user's uncommitted files, kept outside the checkout and named by stamp. */
export class SavedCopies {
  constructor(
    private readonly root: string,
    private readonly dir: string,
    private readonly keptDir: string,
  ) {}

  /** Null unless the copy is there and whole. */
  pathOf({ stamp }: FileState): string | null {
    if (stamp === null || isUnread(stamp)) return null;
    const copy = join(this.dir, stamp);
    return stampOf(copy).stamp === stamp ? copy : null;
  }

  save(file: FileState): void {
    if (file.stamp === null || isUnread(file.stamp) || this.pathOf(file)) return;
    const copy = join(makePrivateDir(this.dir), file.stamp);
    unlessMissing(() => copyEntry(join(this.root, file.path), copy));
    if (isRegularFile(copy) && isReadable(copy)) syncFile(copy);
  }

  /** Puts the file back as the user had it; false when it has no whole copy or something else is in its way. */
  restore(file: FileState): boolean {
    const [copy, path] = [this.pathOf(file), join(this.root, file.path)];
    if ((!copy && file.stamp !== null) || !hasRoomForFile(path)) return false;
    if (copy) copyEntry(copy, path);
    else rmSync(encodeName(path), { force: true });
    return true;
  }

  /** Keeps the copy for as long as the run's folder, and says where. */
  keepForUser(file: FileState): string {
    const copy = this.pathOf(file);
    if (!copy) return 'No whole copy of it is saved.';
    const kept = join(this.keptDir, basename(copy).slice(0, 8), file.path);
    copyEntry(copy, kept);
    return `Your version is saved as ${kept}.`;
  }

  /** Removes the copies of all files but these. */
  prune(wanted: FileState[]): void {
    const stamps = new Set(wanted.map(({ stamp }) => stamp));
    for (const name of listNames(this.dir)) if (!stamps.has(name)) rmSync(join(this.dir, name), { force: true });
  }
}
