// node:test, which reports a suite after the tests in it.
import { indentOf, type Names, type Runner, Suites, withoutFolder } from './names.js';

/** A suite counts only where it fails for a reason of its own, such as a hook. */
function report(names: Names, suites: Suites, indent: number, name: string, passed: boolean): void {
  const own = suites.at(indent);
  const around = suites.around(indent);
  for (const suite of around)
    Object.assign(suite, { hasTests: true, hasFailure: suite.hasFailure === true || !passed });
  if (passed ? own?.hasTests : own?.hasFailure) return;
  names.add(passed, ...[...around.map((suite) => suite.name), name].map(withoutFolder));
}

const TAP_RESULT = /^ *(not )?ok \d+ (?:- )?(.+?)( # (?:SKIP|TODO)\b.*| # time=.*)?$/i;

export const tap: Runner = (names) => {
  const suites = new Suites();
  let diagnosticsAt: number | null = null;
  return (line) => {
    const indent = indentOf(line);
    if (diagnosticsAt !== null && indent >= diagnosticsAt) return;
    diagnosticsAt = indent > 0 && line.trim() === '---' ? indent : null;
    const subtest = /^ *# Subtest: (.+)/.exec(line)?.[1];
    if (subtest !== undefined) return suites.enter(indent, subtest);
    const [, not, name, directive = ''] = TAP_RESULT.exec(line) ?? [];
    if (name !== undefined && !/^ # (?:skip|todo)/i.test(directive)) report(names, suites, indent, name, !not);
  };
};

const SPEC_RESULT = /^ *([✔✖▶]) (.+) \([\d.]+ms\)( # .*)?$/;

export const nodeSpec: Runner = (names) => {
  const suites = new Suites();
  let inRecap = false;
  return (line) => {
    // The recap repeats each failure without its suites. Another run may follow it.
    if (line === '✖ failing tests:') inRecap = true;
    else if (/^(?:[✔▶ℹ>] )/.test(line)) inRecap = false;
    if (inRecap) return;

    const indent = indentOf(line);
    const [, symbol, name, directive] = SPEC_RESULT.exec(line) ?? [];
    if (name === undefined) {
      if (line.startsWith('▶ ', indent)) suites.enter(indent, line.slice(indent + 2));
    } else if (symbol === '▶' || directive !== undefined) suites.around(indent);
    else if (indent === 0 || suites.at(indent - 2)) report(names, suites, indent, name, symbol === '✔');
  };
};
