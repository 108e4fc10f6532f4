import { indentOf, type Runner, Suites } from './names.js';

// With colours the verdict is padded. Vitest pads it too, but follows the file with " > " or " [".
const FILE = /^(?:(PASS|FAIL) | (PASS|FAIL) {2}) ?((?:(?! > | \[ ).)+\.\w+)(?: \(\d[^()]*\))?$/;
const FAILURE = /^ {2}● (.+)/;
const PASSED = /^ +[✓√] (.+?)(?: \([\d.]+ m?s\))?$/;
const NO_TEST = /^(?:Console|Validation Warning:?|Deprecation Warning:?|Cannot log after tests are done.*)$/;

export const jest: Runner = (names) => {
  const suites = new Suites();
  let [file, inList] = ['', false];
  return (line) => {
    const [, plain, padded, path] = FILE.exec(line) ?? [];
    if (path !== undefined) {
      [file, inList] = [path.replace(/ +/g, ' '), true];
      suites.around(0);
      if ((plain ?? padded) === 'PASS') names.add(true, file);
      return;
    }
    if (line.startsWith('Test Suites:')) file = '';
    if (file === '') return;

    const failure = FAILURE.exec(line)?.[1];
    if (failure !== undefined) {
      inList = false;
      if (failure === 'Test suite failed to run') names.add(false, file);
      else if (!NO_TEST.test(failure)) names.add(false, file, ...failure.split(' › '));
    } else if (inList) {
      const passed = PASSED.exec(line)?.[1];
      if (passed !== undefined) names.add(true, file, ...suites.names(indentOf(line)), passed);
      else if (/^ +[^ ✕×○✎]/.test(line)) suites.enter(indentOf(line), line.trim());
    }
  };
};
