import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import {
  hasUnclosedFile,
  openTurn,
  parseTurns,
  proposedFiles,
  withAnswer,
  withIdea,
  withReply,
} from '../../src/run/phases/specs/transcript.js';

const RUNS = { seed: 5, numRuns: 300 };

const AWKWARD = ['## You', '## Ralph', '## User (admin)', '# Title', '<!--', '-->', '---', '```', '', '  ', 'café $&'];
const MARKERS = ['[[FILE: specs/a.md]]', '[[END FILE]]'];
const textOf = (lines: string[]) =>
  fc
    .tuple(fc.array(fc.constantFrom(...lines), { maxLength: 6 }), fc.constantFrom('\n', '\r\n', '\r'))
    .map(([some, eol]) => some.join(eol));
const answer = textOf([...AWKWARD, ...MARKERS]).filter((text) => text.trim() !== '');
const reply = textOf([...AWKWARD, ...MARKERS]).filter((text) => text.trim() !== '' && !hasUnclosedFile(text));
const exchanges = fc.array(fc.tuple(reply, answer), { maxLength: 4 });
const transcriptOf = (pairs: [string, string][]): string =>
  pairs.reduce((text, [said, answered]) => withAnswer(withReply(text, said), answered), '');

describe('whatever is said', () => {
  test('a reply opens one turn and an answer closes it, and nothing earlier changes', () => {
    const property = fc.property(exchanges, reply, answer, (pairs, said, answered) => {
      const before = transcriptOf(pairs);
      const open = withReply(before, said);
      const closed = withAnswer(open, answered);
      expect([open.startsWith(before), closed.startsWith(open)]).toEqual([true, true]);
      expect([openTurn(open) === null, openTurn(closed) === null]).toEqual([false, true]);
      expect(parseTurns(closed).map(({ speaker }) => speaker)).toEqual(
        [...pairs, []].flatMap(() => ['agent', 'person']),
      );
    });
    fc.assert(property, RUNS);
  });

  test('proposed specs come back as they were proposed, also from a file saved with CRLF and a BOM', () => {
    const spec = fc.record({
      path: fc.constantFrom('specs/a.md', 'specs/b c.md'),
      content: textOf(AWKWARD).map((text) => `${text}\n`.replace(/\r\n?/g, '\n')),
    });
    const property = fc.property(exchanges, fc.array(spec, { minLength: 1, maxLength: 3 }), (pairs, specs) => {
      const said = specs.map(({ path, content }) => `[[FILE: ${path}]]\n${content}[[END FILE]]`).join('\nAnd:\n');
      const text = withReply(transcriptOf(pairs), said);
      for (const saved of [text, `\uFEFF${text.replaceAll('\n', '\r\n')}`])
        expect(proposedFiles(openTurn(saved)!)).toEqual(specs);
    });
    fc.assert(property, RUNS);
  });

  test('an idea is added once, however often it is given', () => {
    const property = fc.property(answer, reply, (idea, said) => {
      const text = withReply(withIdea('', idea), said);
      expect(withIdea(text, idea)).toBe(text);
    });
    fc.assert(property, RUNS);
  });
});

test('a block with no end does not swallow the next', () => {
  expect(hasUnclosedFile('[[FILE: a.md]]\nA\n[[FILE: b.md]]\nB\n[[END FILE]]')).toBe(true);
});

test.each([
  ['## Claude\n\nWho?\n\n## You\n\n---\n', 'Who?'],
  ['## Claude\n\nWho?\n\n## YOU:\nPupils\n', null],
  ['## Ralph\r\rWho?\r\r##\u00A0You\r\rPupils', null],
  ['Notes of my own, with no headings.', null],
])('the open turn of %j is %j', (text, expected) => {
  expect(openTurn(text)).toBe(expected);
});
