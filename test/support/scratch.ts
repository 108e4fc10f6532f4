import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll } from '@jest/globals';

export type Files = Record<string, string | Buffer>;

const root = realpathSync(mkdtempSync(join(tmpdir(), 'ralph-test-')));
/** KEEP_SCRATCH=1 leaves the folders for a look after a failure. */
const remove = () => process.env.KEEP_SCRATCH || rmSync(root, { recursive: true, force: true, maxRetries: 5 });
const cleanUps: (() => unknown)[] = [remove];

afterAll(async () => {
  for (const cleanUp of cleanUps.reverse()) await cleanUp();
});

/** Runs after the test file, latest first, while the scratch folders still exist. */
export const atEnd = (cleanUp: () => unknown): void => void cleanUps.push(cleanUp);

export function write(dir: string, files: Files): string {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), content);
  }
  return dir;
}

/** A new folder that holds `files`, removed after the test file. */
export const scratch = (files: Files = {}): string => write(mkdtempSync(join(root, 'd-')), files);

/** This only ends a hang, so it is several times the longest wait on a busy machine. */
const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 400_000);

/** Waits for a condition and returns its value. A costly one is asked less often, to leave the CPU to what it awaits. */
export async function until<T>(condition: () => T | Promise<T>): Promise<NonNullable<T>> {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline;) {
    const askedAt = Date.now();
    const value = await condition();
    if (value) return value;
    await sleep(20 + Math.min(3 * (Date.now() - askedAt), 500));
  }
  throw new Error(`This never came true: ${String(condition)}`);
}
