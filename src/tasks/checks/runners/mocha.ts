import { indentOf, Names, type Runner, Suites } from './names.js';

const PASSED = /^ {2,}[✔✓√] (.+?)(?: \(\d+ms\))?$/;
const OTHER_RUNNER_ENDS = /^(?:Test Suites:| Test Files |ℹ tests )/;
const LOAD_ERROR = /^ ?Exception during run:|^ +at .*mocha[\\/]lib[\\/](?:nodejs[\\/])?esm-utils/;
const NOT_LOADED = 'mocha could not load a test file';

export const mocha: Runner = (names) => {
  const suites = new Suites();
  // Other runners tick tests in the same way, so these count only once mocha's own summary follows.
  let ticked = new Names();
  let [failures, next] = [0, 1];
  let title: string[] | null = null;

  const readFailure = (line: string): void => {
    const opening = `  ${next}) `;
    if (line.startsWith(opening)) [title, next] = [[], next + 1];
    if (!title) return;
    title.push(title.length === 0 ? line.slice(opening.length) : line.trim());
    if (!line.endsWith(':') && title.length < 30) return;
    names.add(false, title.join(' > ').replace(/:$/, ''));
    title = null;
  };
  return (line) => {
    if (LOAD_ERROR.test(line)) return names.add(false, NOT_LOADED);
    const [, count, verdict] = /^ {2}(\d+) (passing(?= \()|failing$)/.exec(line) ?? [];
    if (verdict === 'failing') [failures, next] = [Number(count), 1];
    else if (verdict === 'passing' || OTHER_RUNNER_ENDS.test(line)) {
      if (verdict) names.addAll(ticked);
      ticked = new Names();
      suites.around(0);
    } else if (title || next <= failures) readFailure(line);
    else {
      const passed = PASSED.exec(line)?.[1];
      if (passed !== undefined) ticked.add(true, ...suites.names(indentOf(line)), passed);
      else if (/^(?: {2})+(?!\d+\) |- )\S/.test(line)) suites.enter(indentOf(line), line.trim());
    }
  };
};
