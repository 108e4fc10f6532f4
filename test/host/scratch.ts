import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll } from '@jest/globals';

export type Files = Record<string, string | Buffer>;

const root = realpathSync(mkdtempSync(join(tmpdir(), 'ralph-test-')));
afterAll(() => rmSync(root, { recursive: true, force: true }));

export function write(dir: string, files: Files): string {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), content);
  }
  return dir;
}

/** A new folder that holds `files`, removed after the test file. */
export const scratch = (files: Files = {}): string => write(mkdtempSync(join(root, 'd-')), files);

export async function until(condition: () => unknown): Promise<void> {
  for (const deadline = Date.now() + 60_000; !condition(); await sleep(10)) {
    if (Date.now() > deadline) throw new Error(`This never came true: ${String(condition)}`);
  }
}
