// Tells a scenario that is itself broken from one that has found something.
import { BROWSER_FAILED, NO_BROWSER } from '../../../host/browser.js';
import { clip, escapeRegExp, oneLine } from '../../../loop/format.js';

/** Stands for the scenario's folder in its output, which the builder gets. */
export const SCENARIO_FOLDER = '<scenarios>';

const OWN = `(?:file://)?${SCENARIO_FOLDER}/`;

const PLAINLY_BROKEN = [
  // Node and Python show the place of an uncaught error just above it.
  new RegExp(String.raw`^${OWN}.*:\d+\n(?:.*\n){1,4}?((?:SyntaxError|ReferenceError): .*)`, 'm'),
  new RegExp(
    String.raw`^ *File "${OWN}.*\n(?: {4}.*\n){0,2}((?:Syntax|Indentation|Tab|Name|UnboundLocal)Error: .*)`,
    'm',
  ),
  new RegExp(
    String.raw`^${OWN}.*?: (?:line )?\d+: (.*(?:[Ss]yntax error|unexpected EOF|Bad substitution|Illegal option|unexpected operator).*)`,
    'm',
  ),
  new RegExp(String.raw`^${OWN}\S+ (cannot be executed)`, 'm'),
  new RegExp(String.raw`(Cannot find module '(?:${OWN}|\.\.?/).*)`),
  /^(?:\/usr\/bin\/)?env: (.*No such file or directory)/m,
  /(TypeError: (?:page\.|withPage|expect)\S* is not a function)/,
  /(strict mode violation: .*)/,
  new RegExp(`(${NO_BROWSER}|${BROWSER_FAILED})`),
];

/** A program or a package that the scenario wants. The second group is its name. */
const MISSING = [
  new RegExp(String.raw`^${OWN}.*?: (?:line )?\d+: (([\w.+[-]+): (?:command )?not found)`, 'm'),
  new RegExp(String.raw`(Cannot find package '([^']+)') imported from ${OWN}`),
  new RegExp(String.raw`(Cannot find module '([\w@][^']*)')\nRequire stack:\n- ${OWN}`),
  new RegExp(String.raw`^ *File "${OWN}.*\n(?: {4}.*\n){0,2}ModuleNotFoundError: (No module named '(\w+))`, 'm'),
];

/** Why it cannot work on any version of the product; null if it may. What the tester was `told` of is the work's to supply. */
export function ownFaultIn(output: string, told: string): string | null {
  const plain = PLAINLY_BROKEN.map((pattern) => pattern.exec(output)?.[1]).find(Boolean);
  const [, missing, name = ''] = MISSING.map((pattern) => pattern.exec(output)).find(Boolean) ?? [];
  const isAskedFor = new RegExp(`(?<![\\w-])${escapeRegExp(name)}(?![\\w-])`).test(told);
  const fault = plain ?? (isAskedFor ? null : missing);
  return fault ? clip(oneLine(fault), 200) : null;
}
