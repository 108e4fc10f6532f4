import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import stringWidth from 'string-width';
import type { Snapshot } from '../../src/service/cluster/snapshot.js';
import { wrap } from '../../src/client/views/cells.js';
import { frame, type Screen } from '../../src/client/views/frame.js';
import { RunWatcher } from '../../src/client/views/run-watcher.js';
import { doing, judged, running, snapshot, spent, START_MS } from './snapshots.js';

function drawn(given: Snapshot, screen: Partial<Screen> = {}): string[] {
  const whole: Screen = {
    columns: 80,
    rows: 24,
    nowMs: START_MS + 130_000,
    keys: { owns: true, asked: null },
    ...screen,
  };
  return frame(new RunWatcher().picture(given, whole.nowMs), whole).map((row) => row.map(([text]) => text).join(''));
}

const busy = snapshot(
  {
    ...spent(1),
    maxCostUsd: 5,
    iterations: 2,
    maxIterations: 50,
    recent: [judged(1, 'rejected'), judged(2, 'done')],
    current: [running(3, 'Export every order as a spreadsheet, with totals')],
  },
  [doing(3, ['Read a.ts', 'Edit b.ts'], spent(0.25))],
);

describe('the frame', () => {
  test('at 80 columns has the progress, the estimate, the spend with the running call, the work and the keys', () => {
    expect(drawn(busy)).toEqual([
      '',
      'shop · build · 2m 10s  ✗✓',
      '████████░░░░░░░░░░░░░░░░░░░░░░░░ 1/4 tasks · about 6m left',
      '$1.25 reported of $5.00 · 125K tokens · iterations 2/50',
      '⠋ #3 Export every order as a spreadsheet, with totals',
      '    Edit b.ts',
      'p pause  s stop  d detach  ctrl+c stop now',
    ]);
  });

  test('at 40 columns loses only the end of the title', () => {
    expect(drawn(busy, { columns: 40 }).slice(2)).toEqual([
      '███░░░░░░░░░░ 1/4 tasks · about 6m left',
      '$1.25 reported of $5.00 · 125K tokens',
      'iterations 2/50',
      '⠋ #3 Export every order as a spreadshe…',
      '    Edit b.ts',
      'p pause  s stop  d detach',
      'ctrl+c stop now',
    ]);
  });

  test('on a short screen drops the actions, then counts the lanes that do not fit', () => {
    const wide = snapshot({ current: [1, 2, 3, 4].map((seq) => running(seq)) });
    expect(drawn(wide, { rows: 8 }).slice(2, 6)).toEqual([1, 2, 3, 4].map((seq) => `⠋ #${seq} Task ${seq}`));
    expect(drawn(wide, { rows: 7 }).slice(2, 5)).toEqual(['⠋ #1 Task 1', '⠋ #2 Task 2', '  and 2 more']);
  });

  test('counts a wait down, and offers to end it', () => {
    const wakeAt = new Date(START_MS + 90_000).toISOString();
    const waiting = snapshot({ state: 'waiting', reason: 'usage limit', wakeAt });
    const at = (ms: number): string => drawn(waiting, { nowMs: START_MS + ms }).join('\n');
    expect(at(0)).toMatch(/Going on in 1m 30s, at \d\d:\d\d: usage limit\n.*r go on now/);
    expect(at(60_500)).toContain('Going on in 30s');
    expect(at(99_000)).toContain('Going on in 0s');
  });

  test('shows an outage, and no spinner for work that it cannot see', () => {
    const rows = drawn({ ...busy, outage: 'Temporal does not answer.' });
    expect(rows).toEqual(expect.arrayContaining(['Temporal does not answer.', expect.stringMatching(/^\? #3/)]));
  });

  test('names only the keys that work', () => {
    const paused = snapshot({ state: 'paused' });
    expect(drawn(paused, { keys: { owns: false, asked: null } }).at(-1)).toBe('r resume  s stop  d detach');
    expect(drawn(paused, { keys: null }).at(-1)).toContain('ralph-client resume');
  });

  test('has no bar without tasks, and no zeros for an agent that reports nothing', () => {
    const free = snapshot({ tasks: { total: 0, done: 0, open: 0, blocked: 0 }, costBasis: 'unknown', iterations: 2 });
    expect(drawn(free, { keys: null })).toEqual(['', 'shop · build · 2m 10s', 'iterations 2']);
  });

  test('fits any screen and holds no control character, whatever the text', () => {
    const unit = fc.constantFrom('a', ' ', '漢', '👩‍👩‍👧', 'e\u0301', '\n', '\t', '\r', '\x1b[2J', '\x9b', '\u202e');
    const text = fc.string({ unit, maxLength: 80, size: 'max' });
    const size = fc.record({ columns: fc.integer({ min: 2, max: 120 }), rows: fc.integer({ min: 2, max: 30 }) });
    fc.assert(
      fc.property(fc.array(text, { maxLength: 8 }), text, size, (titles, other, screen) => {
        const status = { ...busy.status, project: other, current: titles.map((title, seq) => running(seq, title)) };
        const rows = drawn(snapshot(status, [doing(0, [other])], other), screen);
        expect(rows.length).toBeLessThan(screen.rows);
        for (const row of rows) expect(stringWidth(row)).toBeLessThan(screen.columns);
        expect(rows.join('')).not.toMatch(/[\p{Cc}\u202e]/u);
      }),
      { numRuns: 60 },
    );
  });
});

describe('the watcher', () => {
  test("keeps a call's spend while its work is checked, and never counts it twice", () => {
    const watcher = new RunWatcher();
    const current = [running(1)];
    const pictures = [
      snapshot({ current }, [doing(1, ['Edit a.ts'], spent(0.5))]),
      snapshot({ current }),
      snapshot({ current, ...spent(0.75) }),
      snapshot({ recent: [judged(1, 'done')], ...spent(0.75) }),
    ].map((each) => watcher.picture(each, START_MS));
    expect(pictures.map(({ spend }) => spend.costUsd)).toEqual([0.5, 0.5, 0.75, 0.75]);
    expect(pictures[1]?.lanes[0]?.action).toBe('checking the work');
  });

  test('gives waiting work its place in the merge queue', () => {
    const { lanes } = new RunWatcher().picture(
      snapshot({ current: [1, 2, 3].map((seq) => running(seq)), queue: [3, 1] }),
      START_MS,
    );
    expect(lanes.map(({ action }) => action)).toEqual(['in the merge queue, 1 ahead', 'working', 'landing']);
  });

  test('times an iteration only if it saw it begin', () => {
    const watcher = new RunWatcher();
    watcher.picture(snapshot({ current: [running(1)] }), START_MS + 60_000);
    const both = snapshot({ current: [running(1), running(2)] });
    watcher.picture(both, START_MS + 61_000);
    expect(watcher.picture(both, START_MS + 64_000).lanes.map(({ elapsedMs }) => elapsedMs)).toEqual([null, 3000]);
  });

  test('estimates from the pace with checks included, by lanes, without blocked tasks', () => {
    const watcher = new RunWatcher();
    const first = snapshot({ current: [running(1)] });
    watcher.picture(first, START_MS);
    expect(watcher.picture(first, START_MS + 100_000).leftMs).toBeNull();
    const after = snapshot({
      recent: [judged(1, 'done')],
      parallel: 2,
      tasks: { total: 8, done: 1, open: 7, blocked: 1 },
    });
    expect(watcher.picture(after, START_MS + 100_000).leftMs).toBe(300_000);
  });
});

test('a verdict wraps between words, and its figures between figures', () => {
  expect(wrap(['#1 done: Read the header.', 'green'], 20)).toEqual([
    ['#1 done: Read the', 'green'],
    ['   header.', 'green'],
  ]);
  expect(wrap(['   4 tool calls · 9K tokens'], 20).map(([text]) => text)).toEqual(['   4 tool calls', '   9K tokens']);
});
