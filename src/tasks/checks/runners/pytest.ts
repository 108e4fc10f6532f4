import type { Runner } from './names.js';

// A parameter in brackets may hold anything, the " - " that starts the message too.
const ID = String.raw`(\S+?\.py(?:::[^\s[]+(?:\[.*?\])?)?)`;
const VERDICT_FIRST = new RegExp(String.raw`^(?:\[gw\d+\] \[ *\d+%\] )?(PASSED|FAILED|ERROR) ${ID}(?: - |$)`);
const VERDICT_LAST = new RegExp(String.raw`^${ID} (PASSED|FAILED|ERROR)(?: +\[ *\d+%\])?$`);
// From pytest 9 on, a test may be listed as passed, and its file with dots alone, although one of its subtests failed.
const SUBTEST_FAILED = [
  new RegExp(String.raw`^(?:\[gw\d+\] \[ *\d+%\] )?SUBFAIL(?:ED)?\b.*? ${ID}(?: - |$)`),
  new RegExp(String.raw`^${ID} SUBFAIL`),
];
const PROGRESS = /^(?:(\S+\.py) )?([.sxXFEu,]+)(?: +\[ *\d+%\])?$/;

export const pytest: Runner = (names) => {
  // A file's dots may wrap, so it has passed only when a line follows that does not go on with them.
  let clean: string | undefined;
  return (line) => {
    const [, file, dots] = PROGRESS.exec(line) ?? [];
    if (clean !== undefined && (dots === undefined || file !== undefined)) names.add(true, clean);
    clean = dots === undefined || /[FE]/.test(dots) ? undefined : (file ?? clean);

    const subtest = SUBTEST_FAILED.map((pattern) => pattern.exec(line)?.[1])
      .find(Boolean)
      ?.split('::');
    if (subtest) {
      names.add(false, ...subtest);
      names.withdrawPass(subtest[0] ?? '');
    }

    const [first, last] = [VERDICT_FIRST.exec(line), VERDICT_LAST.exec(line)];
    const id = first?.[2] ?? last?.[1];
    if (id !== undefined) names.add((first?.[1] ?? last?.[2]) === 'PASSED', ...id.split('::'));
  };
};
