import { test } from '@jest/globals';

/** For tests of what only some Linux machines allow. They are skipped elsewhere, but .ci/run insists on them. */
export function testIf(possible: boolean, need: string) {
  if (!possible && process.env.NO_SKIPS) throw new Error(`These tests need ${need}, and NO_SKIPS is set.`);
  return possible ? test : test.skip;
}
