// The guides are only as true as this comparison is strict.
import { expect, test } from '@jest/globals';
import { compare } from '../support/transcript.js';

test.each([
  [['Landed 4 commits.'], 'Landed 3 commits.'],
  [['one'], 'one\ntwo'],
  [['one', 'two'], 'two\none'],
  [['…', 'complete', '…'], 'one\nfailed'],
  [[], 'error: no'],
])('%j does not stand for %j', (shown, printed) => {
  expect(compare(shown, printed)).toBeNull();
});

test("Ids and times may differ, and an address is noted for the reader's later commands", () => {
  const shown = ['…', 'done (bb5e141) in 1.4s', 'Address  127.0.0.1:41873'];
  const printed = 'Starting\n#1   Read PLAN.md\ndone (0abc123) in 2s\n\nAddress 127.0.0.1:20001\n';
  expect(compare(shown, printed)).toEqual(new Map([['127.0.0.1:41873', '127.0.0.1:20001']]));
});
