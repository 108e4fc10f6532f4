import { expect, test } from '@jest/globals';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { reportLines } from '../../src/client/views/report-text.js';
import type { Report, ReportIteration } from '../../src/run/report/collect.js';
import { reportHtml } from '../../src/run/report/html.js';
import { reportMarkdown } from '../../src/run/report/markdown.js';
import { spent, START_MS } from './snapshots.js';

const at = (minutes: number): string => new Date(START_MS + minutes * 60_000).toISOString();

const time = { agentsMs: 180_000, checksMs: 60_000, landingMs: 60_000 };

/** A ten-minute run in two lanes, with `text` wherever a person or an agent has a say. */
function reportWith(text: string): Report {
  const attempt = (seq: number, more: Partial<ReportIteration>): ReportIteration => ({
    iteration: seq,
    seq,
    phase: 'build',
    lane: seq - 1,
    task: text,
    verdict: 'done',
    verified: true,
    summary: text,
    notes: [text],
    commit: null,
    checks: [{ command: text, passed: true }],
    recover: null,
    failingTests: [text],
    shown: [text],
    artifacts: [{ name: text, source: 'check', path: text, bytes: 1 }],
    rung: text,
    hookOutput: text,
    closingMessage: text,
    startedAt: at(0),
    endedAt: at(10),
    tasksDone: 0,
    time,
    ...spent(1),
    ...more,
  });
  const iterations = [
    attempt(1, { startedAt: at(1), endedAt: at(8), tasksDone: 1 }),
    attempt(2, { verdict: 'rejected', endedAt: at(5) }),
  ];
  return {
    workflowId: 'shop-abc123@laptop',
    run: 'r1',
    project: text,
    outcome: 'limit',
    reason: text,
    pullRequest: text,
    tasks: { total: 2, done: 1, open: 1, blocked: 0 },
    startedAt: at(0),
    endedAt: at(10),
    iterations: 2,
    ...spent(4),
    carriedUsd: 2,
    time,
    attention: [text],
    evidence: { proven: 1, checked: 0, claimed: 0 },
    flags: 1,
    decisions: [{ by: text, at: null, did: 'answered', about: text, text }],
    notStarted: [{ id: null, title: text, why: text }],
    rungs: [{ rung: text, attempts: 2, accepted: 1, costPerAcceptedUsd: 2, ...spent(2) }],
    work: [
      {
        id: text,
        evidence: 'proven',
        flags: [text],
        question: null,
        title: text,
        state: 'set aside',
        why: text,
        recover: null,
        iterations,
        ...spent(2),
      },
    ],
    models: [{ agent: text, model: text, calls: 2, ...spent(2) }],
  };
}

test('whatever the text, the page has the same elements and attributes', () => {
  const skeleton = (text: string) =>
    reportHtml(reportWith(text))
      .replace(/"[^"]*"/g, '""')
      .match(/<[^>]*>/g);
  expect(skeleton(`"'></title></style><script>alert(1)</script><img src=x>`)).toEqual(skeleton('plain'));
});

test('the page loads nothing, and links only to itself and the pull request', () => {
  const links = (pullRequest: string) =>
    reportHtml({ ...reportWith('x'), pullRequest }).match(/(href|src)="[^#"]+"|url\(|@import/g);
  expect(links('javascript:alert(1)')).toBeNull();
  expect(links('https://example.com/pull/1')).toEqual(['href="https://example.com/pull/1"']);
});

test('the timeline puts each iteration in its lane at its time, and the charts step as iterations end', () => {
  const page = reportHtml(reportWith('x'));
  expect(page).toMatch(
    /Lane 1.*bar done" href="#build-1".*left:10%;width:70%.*\n.*Lane 2.*bar rejected.*left:0%;width:50%/,
  );
  expect(page).toContain('id="build-1"');
  expect(page).toMatch(/Tasks done.*class="line" d="M0 100H50V100H80V51H100"/);
  expect(page).toMatch(/Spend.*class="line" d="M0 51H50V26.5H80V2H100"/);
});

test.each(['<script>x</script>', '[a](b) *c* `d` ![e](f)', '# a\n\n> b', '- a', '1. a', '---'])(
  'in Markdown, %j stays text',
  (text) => {
    const kinds = (given: string) =>
      JSON.stringify(fromMarkdown(reportMarkdown(reportWith(given)))).match(/"type":"\w+"/g);
    expect(kinds(text)).toEqual(kinds('plain'));
  },
);

test('every format leads with the evidence and the flags, and gives the cost of an accepted task by escalation', () => {
  const report = reportWith('x');
  for (const text of [reportHtml(report), reportMarkdown(report), reportLines(report).join('\n')]) {
    expect(text).toMatch(/1 proven, 1 flag\. 1 of 2 tasks done[^]*Needs your[^]*set aside, proven, 1 flag/);
    expect(text).toMatch(/Failing tests: x[^]*A git hook said: x[^]*The agent said: x[^]*not started/);
    expect(text).toMatch(/Cost by escalation[^]*Per accepted task[^]*\$2\.00/);
  }
});

test('a run with no iteration yet has no empty section and no broken number, in any format', () => {
  const empty = {
    ...reportWith('x'),
    ...spent(0),
    outcome: null,
    reason: null,
    pullRequest: null,
    attention: [],
    decisions: [],
    work: [],
    models: [],
    rungs: [],
    notStarted: [],
  };
  for (const text of [reportHtml(empty), reportMarkdown(empty), reportLines(empty).join('\n')]) {
    expect(text).toContain('still running');
    expect(text).not.toMatch(/NaN|null|undefined|Needs your|Timeline|Cost by/);
  }
});

test('a report of lanes says where the time went, and pales the part of a bar that waited in the queue', () => {
  const report = reportWith('text');
  const said = 'Time, over all lanes: agents 3m, checks 1m, merge queue 1m.';
  for (const shown of [reportLines(report).flat().join(), reportMarkdown(report), reportHtml(report)])
    expect(shown).toContain(said);
  expect(reportHtml(report)).toContain('<i style="width:20%">');
});
