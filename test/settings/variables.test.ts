import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { unusedVariables } from '../../src/settings/resolve.js';
import { KEYS, variablesOf } from '../../src/settings/table.js';
import { scratch } from '../support/scratch.js';

test('A variable that changes nothing is named, without its value', () => {
  const dir = scratch({ '.env': '\uFEFFRALPH_MAX_COSTS=5\r\nRALPH_HOME=/x\r\nOTHER=1\r\n' });
  expect(unusedVariables(dir, { RALPH_SOMETHING_ELSE_AGAIN: 'secret', RALPH_model: 'opus' })).toEqual([
    '.env: RALPH_MAX_COSTS is not a setting, and has no effect; did you mean RALPH_MAX_COST?',
    '.env: RALPH_HOME has no effect here; set it in your shell.',
    'RALPH_SOMETHING_ELSE_AGAIN is not a setting, and has no effect.',
    'RALPH_model is not a setting, and has no effect; did you mean RALPH_MODEL?',
  ]);
});

test('Settings, their older names and what an agent is given are all known', () => {
  const given = 'HOME CONFIG CALL PHASE ROLE ITERATION TASK_ID TASK_TITLE TASK_FILE LANE PORT AGENT_MODEL MESSAGE';
  const names = [...KEYS.flatMap(variablesOf), ...given.split(' ').map((name) => `RALPH_${name}`)];
  expect(unusedVariables(scratch(), Object.fromEntries(names.map((name) => [name.replace('!', ''), '1'])))).toEqual([]);
});

test('A huge .env is refused unread', () => {
  const dir = scratch({ '.env': '' });
  truncateSync(join(dir, '.env'), 5e9);
  expect(() => unusedVariables(dir, {})).toThrow('.env is larger than the limit of 1 MB.');
});
