import type { Runner } from './names.js';

// A parameter in brackets may hold anything, the " - " that starts the message too.
const ID = String.raw`(\S+?\.py(?:::[^\s[]+(?:\[.*?\])?)?)`;
const VERDICT_FIRST = new RegExp(String.raw`^(?:\[gw\d+\] \[ *\d+%\] )?(PASSED|FAILED|ERROR) ${ID}(?: - |$)`);
const VERDICT_LAST = new RegExp(String.raw`^${ID} (PASSED|FAILED|ERROR)(?: +\[ *\d+%\])?$`);
const PROGRESS = /^(?:(\S+\.py) )?([.sxXFE]+)(?: +\[ *\d+%\])?$/;

export const pytest: Runner = (names) => {
  // A file's dots may wrap, so it has passed only when a line follows that does not go on with them.
  let clean: string | undefined;
  return (line) => {
    const [, file, dots] = PROGRESS.exec(line) ?? [];
    if (clean !== undefined && (dots === undefined || file !== undefined)) names.add(true, clean);
    clean = dots === undefined || /[FE]/.test(dots) ? undefined : (file ?? clean);

    const [first, last] = [VERDICT_FIRST.exec(line), VERDICT_LAST.exec(line)];
    const id = first?.[2] ?? last?.[1];
    if (id !== undefined) names.add((first?.[1] ?? last?.[2]) === 'PASSED', ...id.split('::'));
  };
};
