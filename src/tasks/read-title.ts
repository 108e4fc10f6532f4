import type { Task } from './types.js';

// A hold needs the punctuation of a label or a tag. "Add a manual override" and "List blocked users" are plain tasks.
const HUMAN = '(?:needs|requires) (?:a )?human|human(?:[ -](?:only|required|task|action))?|hitl';
const MANUAL = `manual(?:[ -](?:step|task|only|action|test|check|qa))?|${HUMAN}`;
const OPTIONAL = 'optional|nice[ -]to[ -]have|stretch(?: goal)?|deferred';

function tagged(words: string): RegExp {
  const label = `^(?:${words})(?: ?:| [-–—] )`;
  const tag = `\\[(?:${words})(?:[:,][^\\]]{0,200})?\\](?!\\()`;
  const aside = `\\((?:${words})(?:(?::| [-–—] )[^)]{0,200})?\\)`;
  return new RegExp(`${label}|${tag}|^${aside}|${aside}[.:]?$| [-–—] (?:${words})\\.?$`, 'i');
}

// Or it is plainly a test by hand. "Manual entry form" and "Manual test runner" name things to build.
const TEST_KIND =
  '(?:final|full|quick|end[ -]to[ -]end|e2e|smoke|sanity|spot|browser|cross-browser|device|mobile|ui|ux|visual|regression|acceptance|exploratory|integration|accessibility|qa|user)';
const BY_HAND = [
  `^(?:(?:do|run|perform|conduct|final) (?:an? |the )?)?manual (?:${TEST_KIND}[ /-]){0,3}` +
    '(?:test(?:s|ing)?|checks?|qa|verification|validation|review|walk-?through|smoke)(?: pass)?' +
    '(?:$|[:.,;]| [-–—(]| (?:of|on|in|with|for|against|across|that|to|by|using|via|and|before|after)\\b)',
  '^manually (?:test|verify|check|confirm|review|inspect|validate|smoke[ -]test|try|walk)\\b',
  '^(?:test|verify|check|confirm) (?:(?!can |be |when |that ).){0,80}\\b(?:manually|by hand)\\.?$',
].join('|');

const HOLDS: [RegExp, Task['hold']][] = [
  [tagged(OPTIONAL), 'optional'],
  [tagged(MANUAL), 'manual'],
  [new RegExp(BY_HAND, 'i'), 'manual'],
  [tagged('blocked|on hold'), 'blocked'],
  [/(?:^|[-–—;(] ?)BLOCKED(?::| [-–—(]|$)|^\[B\] /, 'blocked'],
];

export function holdInTitle(title: string): Task['hold'] {
  if (!/manual|by hand|human|hitl|optional|nice|stretch|deferred|blocked|on hold|\[B\]/i.test(title)) return null;
  return HOLDS.find(([pattern]) => pattern.test(title))?.[1] ?? null;
}

const MUST_FAIL = [
  /\b(?:write|add|create)\b(?: [\w-]+){0,2} (?:failing|red) (?:[\w-]+ ){0,2}(?:tests?|specs?)\b/i,
  /\b(?:confirm|ensure|verify|expect|make sure|watch)\b[^.;]{0,40}(?:\btests?|\bthey|`) fails?\b(?! (?:with|when|if|on|for)\b)/i,
  /\b(?:tests?|they) (?:must|should|will|(?:are|is) expected to) (?:initially )?fail\b(?! (?:with|when|if|on|for)\b)/i,
  /\((?:must|should|expected to) fail(?: first| initially)?\)|\bred phase\b|\btests? first\b.{0,40}\bfail/i,
  /\bTDD\W{1,4}red\b|\bred\W{1,4}(?:step|stage|TDD)\b|^(?=.*\b(?:tests?|specs?)\b)(?:red(?::| [-–—] )|.*[([]red[)\]])/i,
  /^\W*expect(?:ed)?\W+(?:to )?(?:fail|red)\b/i,
];

/** Whether the text asks for tests that fail for now. */
export function asksForFailingTests(text: string): boolean {
  return /fail|\bred\b/i.test(text) && MUST_FAIL.some((pattern) => pattern.test(text));
}

// An order to write code, at the start of a clause. "Before implementing" and "tests for the fix" are none.
const CLAUSE = '(?:^|[,;:.+&→>(] ?|[-–—] |\\b(?:and|then|next|finally|afterwards) )';
const ALSO_IMPLEMENTS = [
  new RegExp(`${CLAUSE}(?:implement|fix|refactor)(?= (?!later\\b|comes\\b|follows\\b|in T\\d)|[.)]?$)`, 'i'),
  /\b(?:make|get|turn|making|until)\b[^.;]{0,40}\b(?:pass(?:es|ing)?|green)\b(?<!\buntil (?:T|task )\d.{0,40})|\bred\W{1,4}green\b/i,
  /\b(?:then|and|followed by) (?:the |its |an? )?(?:minimal )?(?:implementation|fix|code)\b|\b(?:then|and) (?:they )?pass(?:es)?\b(?! (?:after|once|when) T)/i,
  new RegExp(
    `(?:^(?=.*(?:fail|\\bred\\b))|[;.] |\\bthen |, and )(?:add|build|create|write|change|update|wire) (?!.{0,60}(?:test|spec|fixture|assert|case))`,
    'i',
  ),
];

const IMPLEMENTING_STEP =
  /^\W*(?:\[.\] \W*)?(?:(?:step )?\d+\W+)?(?:then,? )?(?:implement |fix |(?:make|get) (?!sure).{0,30}\b(?:pass|green)|write (?:the )?(?:minimal )?(?:implementation|code)\b)/i;

/** Whether a task that starts with failing tests goes on to make them pass, so that it must end green. */
function alsoImplements(text: string): boolean {
  const words = text.slice(0, 2000).replace(/\bmake sure\b/gi, 'ensure');
  return ALSO_IMPLEMENTS.some((pattern) => pattern.test(words));
}

const ABOUT_TESTS = /\b(?:tests?|specs?|reproduc\w+)\b/i;
const MUST_PASS = /\b(?:(?:must|should|they|tests?|it)(?: now| all)? pass(?:es)?|green)\b|^\W*expect(?:ed)?\W+pass/i;

/** Whether the steps of a task about tests end with those tests failing. */
function endsFailing(steps: string[]): boolean {
  const last = steps.findLastIndex(asksForFailingTests);
  const goesOn = (step: string): boolean =>
    MUST_PASS.test(step) && !/\b(?:other|existing|old|later|next task)\b/i.test(step);
  return last >= 0 && !steps.slice(last).some(alsoImplements) && !steps.slice(last + 1).some(goesOn);
}

/** Whether a task is solely about tests that fail for now. `lines` stand under it. */
export function isTestsFirst(title: string, lines: string[], underTestsHeading = false): boolean {
  const isSaid = underTestsHeading || asksForFailingTests(title);
  if (!isSaid && !ABOUT_TESTS.test(title)) return false;
  const steps = lines.map((line) => line.slice(0, 200).replace(/^\W*\[.\] /, ''));
  if (alsoImplements(title) || steps.some((step) => IMPLEMENTING_STEP.test(step))) return false;
  return isSaid || endsFailing(steps);
}

/** The name in a `Model:` line. Plans also describe data that way, as in "Model: Loan" or "Model: src/loan.ts". */
export function modelNamed(value: string): string | null {
  const name = /^`?([a-z][\w.:/@[\]-]{0,99}?)`?\.?(?: \(.*\))?$/i.exec(value)?.[1];
  if (!name || /\.[a-z]{1,6}$|^(?:none|default|any|n\/a|tbd)$|\/$/i.test(name)) return null;
  if (/^(?:opus|sonnet|haiku)$/i.test(name)) return name.toLowerCase();
  return /^[A-Z]\w*$/.test(name) ? null : name;
}

const PLACEHOLDER =
  /^(?:\[[^\]]*\]|<[^>]*>|\{\{[^}]*\}\}|\.{3}|…|tb[da]\.?|todo|placeholder|(?:add |your ){1,2}(?:first )?tasks? here\.?|)$/i;

export function isPlaceholder(title: string): boolean {
  return PLACEHOLDER.test(title);
}
