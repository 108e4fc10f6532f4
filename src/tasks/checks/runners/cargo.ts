import type { Runner } from './names.js';

const TEST = /^test (.+?)(?: \(line \d+\))?(?: - (?:should panic|compile(?: fail)?))? \.\.\. (ok|FAILED)$/;
const QUIET_FAILURE = /^---- (.+?)(?: \(line \d+\))? stdout ----$/;
const TARGET = /^ +(?:Running .*[\\/]([\w-]+)-[\da-f]{16}(?:\.exe)?\)?|(Doc-tests \S+))$/;
const NOT_COMPILED =
  /^error: could not compile `([^`]+)`(?: \((?:lib|(?:lib )?test|bin "[^"]*"(?: test)?)\)|( \([^()]*\)))?/;
const MAX_TARGETS = 10_000;

/** Results go to stdout and the names of their targets to stderr, so the two are paired by their order. */
export const cargo: Runner = (names) => {
  const targets: string[] = [];
  let [runs, inFailures] = [0, false];
  names.rename = (name) =>
    name.replace(/^(\d+) > /, (_, run: string) => {
      const target = targets[Number(run) - 1];
      return target === undefined ? '' : `${target} > `;
    });
  return (line) => {
    if (/^running \d+ tests?$/.test(line)) runs++;
    const [, binary, docs] = TARGET.exec(line) ?? [];
    const target = binary ?? docs;
    if (target !== undefined && targets.length < MAX_TARGETS) targets.push(target);

    const [, test, verdict] = TEST.exec(line) ?? (inFailures ? QUIET_FAILURE.exec(line) : null) ?? [];
    if (test !== undefined && runs > 0) names.add(verdict === 'ok', String(runs), test);
    if (line === 'successes:' || line === 'failures:') inFailures = line === 'failures:';
    const [, crate, part = ''] = NOT_COMPILED.exec(line) ?? [];
    if (crate !== undefined) names.add(false, crate + part);
  };
};
