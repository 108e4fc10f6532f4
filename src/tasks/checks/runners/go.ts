import { Names, type Runner } from './names.js';

const TEST = /^ *--- (PASS|FAIL): (\S+) \([\d.]+s\)$/;
const PACKAGE = /^(ok|FAIL) *\t(\S+)(?:\t| \[)/;

/** Go names a package after its tests. */
export const go: Runner = (names) => {
  let tests = new Names();
  return (line) => {
    const [, verdict, test] = TEST.exec(line) ?? [];
    if (test !== undefined) return tests.add(verdict === 'PASS', test);
    const [, outcome, name] = PACKAGE.exec(line) ?? [];
    if (name === undefined) return;
    if (outcome === 'ok' || tests.list(false).length === 0) names.add(outcome === 'ok', name);
    names.addAll(tests, name);
    tests = new Names();
  };
};
