import type { Runner } from './names.js';

const FILE = String.raw`(?:\|[^|]+\| | \S+  )?(\S+\.\w+)`;
const FAILED = new RegExp(String.raw`^ FAIL {2}${FILE}(?: \[ .* \]|( > .+))$`);
const PASSED_FILE = new RegExp(String.raw`^ ✓ ${FILE} +\(\d+ tests?\b`);
const PASSED = new RegExp(String.raw`^ ✓ ${FILE}( > .+?)(?: +\d+m?s)?(?: \(retry x\d+\))?$`);

/** The tests listed under a file are left out: which of them appear depends on how long they took. */
export const vitest: Runner = (names) => (line) => {
  const failed = FAILED.exec(line);
  const [, file, test = ''] = failed ?? PASSED_FILE.exec(line) ?? PASSED.exec(line) ?? [];
  if (file !== undefined) names.add(failed === null, file + test);
};
