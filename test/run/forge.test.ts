import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { visibleText } from '../../src/run/forge/visible-text.js';
import { plainTitle, planWith } from '../../src/run/jobs/briefs.js';
import { planOf } from '../../src/run/plan/tracking.js';
import { describeBranch } from '../../src/run/publish/description.js';

const SEEDED = { seed: 16, numRuns: 300 };
const PIECES = [
  '\n',
  '  - ',
  '[x] ',
  'Verify: ',
  'Model: ',
  '`rm x`',
  '<!--',
  '-->',
  '<!',
  '\u200b',
  'word ',
  '✅',
  '$&',
];
const hostile = fc.array(fc.constantFrom(...PIECES, '<!-- ralph-client:end -->')).map((pieces) => pieces.join(''));

test.each([
  ['a<!-- b -->c', 'ac'],
  ['a<!\u200b-- b -->c', 'ac'],
  ['a\n<!-- never closed', 'a'],
  ['a\u{e0041}\u202eb', 'ab'],
  ['![do this](x.png) [see](y "do that")', '![](x.png) [see](y)'],
  ['<img src="x" alt="do this" title=that>', '<img src="x">'],
  ['a\n[//]: # (do this)', 'a'],
  ['if (a < b) café();\n\tdone', 'if (a < b) café();\n\tdone'],
])('%j is seen as %j', (text, seen) => expect(visibleText(text)).toBe(seen));

test('no title brings a task, a mark, a command or a model into a plan', () => {
  const property = fc.property(hostile, (title) => {
    const { tasks } = planOf('PLAN.md', planWith(`Issue 1, ${plainTitle(title)}`));
    expect(tasks.map(({ done, verify, model }) => [done, verify, model ?? null])).toEqual([[false, [], null]]);
  });
  fc.assert(property, SEEDED);
});

test('whatever the commits say, describing a branch again changes nothing', () => {
  const property = fc.property(hostile, (text) => {
    const commit = {
      id: 'abcdef012',
      subject: `A ${text}`,
      isMerge: false,
      task: text,
      evidence: 'proven',
      flags: [text],
    };
    const summary = { commits: [commit], links: '', note: text };
    const first = describeBranch(summary, null);
    const edited = { ...first, body: `Mine\n${first.body}\nMine` };
    expect(describeBranch(summary, edited)).toEqual(edited);
  });
  fc.assert(property, SEEDED);
});
