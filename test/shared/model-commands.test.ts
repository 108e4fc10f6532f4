import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { objectionsTo } from '../../src/agents/permissions/judge.js';

const lines = readFileSync(new URL('../../../shared/cases/model-commands.txt', import.meta.url), 'utf8')
  .trim()
  .split('\n');
const PLACES = { cwd: '/project', scratchDir: '/scratch', homeDir: '/home/user', tempDir: '/tmp' };

test.each(lines)('permission develop allows what a model wrote: %s', (line) => {
  const policy = { ...PLACES, permission: 'develop' as const, allowedCommands: [] };
  expect(objectionsTo(line.replace('PROJECT', PLACES.cwd), policy)).toEqual([]);
});
