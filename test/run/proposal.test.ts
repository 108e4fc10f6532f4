import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { specsIn } from '../../src/run/phases/specs/proposal.js';
import { scratch } from '../support/scratch.js';

const outside = scratch({ 'other.md': '' });
const dir = scratch({ 'specs/same.md': 'Text\n', 'specs/mine.md': 'Mine\n', 'specs/folder/a.md': '' });
symlinkSync(outside, join(dir, 'specs/out'));
symlinkSync(join(outside, 'other.md'), join(dir, 'specs/link.md'));
symlinkSync(join(outside, 'gone'), join(dir, 'specs/dangling'));

const propose = (...paths: string[]) =>
  specsIn(paths.map((path) => `[[FILE: ${path}]]\nText\n[[END FILE]]`).join('\n'), dir, 'specs');

test.each([
  ['specs/new.md', 'specs/new.md', false],
  ['./specs/deep/new.md', 'specs/deep/new.md', false],
  ['src/index.ts', 'specs/src/index.ts', false],
  ['same.md', 'specs/same.md', false],
  ['specs/mine.md', 'specs/mine.md', true],
])('%s lands at %s', (written, path, replaces) => {
  expect(propose(written)).toEqual([{ path, content: 'Text\n', replaces }]);
});

test.each([
  [['../up.md'], /leaves the folder/],
  [['specs/a/../../up.md'], /leaves the folder/],
  [[join(outside, 'a.md')], /absolute/],
  [['~/a.md'], /absolute/],
  [['specs/out/deep/a.md'], /symlink/],
  [['specs/dangling/a.md'], /symlink/],
  [['specs/link.md'], /symlink/],
  [['specs/folder'], /folder/],
  [['specs/mine.md/deep/a.md'], /a file is in its way/],
  [['specs/.git/config'], /plain file name/],
  [['specs/.'], /plain file name/],
  [[''], /plain file name/],
  [['书'.repeat(100)], /too long/],
  [['specs/a.md', 'a.md'], /used twice/],
  [['specs/a', 'specs/a/b.md'], /used twice/],
])('%j is refused', (paths, message) => {
  expect(() => propose(...paths)).toThrow(message);
});
