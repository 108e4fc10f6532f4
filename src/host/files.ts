import {
  accessSync,
  closeSync,
  constants,
  fstatSync,
  fsyncSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  rmSync,
  statSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { RalphError } from '../loop/errors.js';
import { replaceFile } from './busy-files.js';
import { encodeName } from './file-names.js';

const MISSING = new Set(['ENOENT', 'ENOTDIR']);

/** The result of `read`, or null when its file or folder does not exist. */
export function unlessMissing<T>(read: () => T): T | null {
  try {
    return read();
  } catch (error) {
    if (MISSING.has((error as NodeJS.ErrnoException).code ?? '')) return null;
    throw error;
  }
}

export function readText(path: string): string | null {
  return unlessMissing(() => readFileSync(path, 'utf8'));
}

/** Reads a file that a person or an agent wrote. A BOM is kept, so that writing it back changes no byte. */
export function readUserText(path: string, maxBytes = 2 ** 20): string | null {
  const stats = unlessMissing(() => statSync(path));
  if (!stats) return null;
  if (!stats.isFile()) throw new RalphError(`${path} is not a file.`);
  if (stats.size > maxBytes) throw new RalphError(`${path} is larger than the limit of ${maxBytes / 2 ** 20} MB.`);
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(readFileSync(path));
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code !== 'ERR_ENCODING_INVALID_ENCODED_DATA') throw cause;
    throw new RalphError(`${path} is not UTF-8 text. Save it as UTF-8.`, { cause });
  }
}

export function withoutBom(text: string): string {
  return text.replace(/^\uFEFF/, '');
}

/** At most `bytes` of a file, from `offset`; a negative offset counts from the end. */
export function readSlice(
  path: string,
  offset: number,
  bytes = Math.abs(offset),
  encoding: BufferEncoding = 'utf8',
): string {
  const fd = unlessMissing(() => openSync(encodeName(path), 'r'));
  if (fd === null) return '';
  try {
    const { size } = fstatSync(fd);
    const buffer = Buffer.allocUnsafe(Math.min(bytes, size));
    return buffer.toString(
      encoding,
      0,
      readSync(fd, buffer, 0, buffer.length, offset < 0 ? Math.max(0, size + offset) : offset),
    );
  } finally {
    closeSync(fd);
  }
}

export function isReadable(path: string): boolean {
  try {
    accessSync(encodeName(path), constants.R_OK);
    return true;
  } catch {
    return false;
  }
}

export function sizeOf(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.size ?? 0;
}

export function listNames(dir: string): string[] {
  return unlessMissing(() => readdirSync(dir).sort()) ?? [];
}

export function makePrivateDir(dir: string): string {
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  return dir;
}

export function writePrivate(path: string, text: string): void {
  makePrivateDir(dirname(path));
  replaceFile(path, text, { mode: 0o600, fsync: false });
}

/** Waits until a file is on the disk. */
export function syncFile(path: string | Buffer): void {
  const fd = openSync(path, 'r+');
  try {
    fsyncSync(fd);
  } finally {
    closeSync(fd);
  }
}

/** As `writePrivate`, but after a power cut the file is the old one or the new one, and never a part of either. */
export function writeDurably(path: string, text: string): void {
  makePrivateDir(dirname(path));
  replaceFile(path, text, { mode: 0o600 });
}

/** Runs `work` with an empty folder that is removed afterwards. */
export async function inScratchDir<T>(work: (dir: string) => Promise<T>): Promise<T> {
  const dir = mkdtempSync(join(tmpdir(), 'ralph-files-'));
  try {
    return await work(dir);
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}
