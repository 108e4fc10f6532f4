import { rmSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { capture } from '../../../src/run/workspace/capture.js';
import { lastChangeMs } from '../../../src/run/workspace/read-folder.js';
import { takeSnapshot } from '../../../src/run/workspace/snapshot.js';
import { endedCall, folder } from './repo.js';
import { scratch, write } from '../../support/scratch.js';

test('Without git, changes of content are seen, and those of tools and the runner are not', async () => {
  const root = scratch({ 'src/edited': 'old', deleted: '', same: 'same', 'PLAN.md': '' });
  symlinkSync('.', join(root, 'loop'));
  const workDir = folder(root);
  const base = await takeSnapshot(workDir);
  rmSync(join(root, 'deleted'));
  write(root, { 'src/edited': 'newer', 'src/a/new': '', same: 'same' });
  write(root, { 'PLAN.md': 'x', 'ralph.log': 'x', 'src/node_modules/x': '' });
  expect(await capture(workDir, base, endedCall())).toMatchObject({
    created: ['src/a/new'],
    edited: ['src/edited'],
    deleted: ['deleted'],
  });
});

test('The last change counts the plan but not the log', async () => {
  const root = scratch({ code: '', 'PLAN.md': '', 'ralph.log': '' });
  ['code', 'PLAN.md', 'ralph.log'].forEach((name, index) => utimesSync(join(root, name), 0, index + 1));
  expect(await lastChangeMs(folder(root))).toBe(2000);
});
