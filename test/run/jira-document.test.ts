import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { markIn, type Note } from '../../src/forges/comment.js';
import { documentOf, textOf, type DocumentNode } from '../../src/forges/jira/document.js';

const SEEDED = { seed: 24, numRuns: 200 };

const text = fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom('', '@maintainer', '/close', '`', 'a\n\nb'));
const notes: fc.Arbitrary<Note> = fc.record({
  mark: fc.record({ kind: fc.constantFrom('status', 'reply', 'no-change'), about: fc.stringMatching(/^[\w:.,-]*$/) }),
  paragraphs: fc.array(fc.record({ kind: fc.constantFrom('text', 'quote', 'link'), text })),
});

const CONTAINERS = [
  ...['paragraph', 'heading', 'codeBlock', 'blockquote', 'panel', 'expand', 'decisionItem', 'notYetInvented'],
  ...['bulletList', 'orderedList', 'listItem', 'taskList', 'taskItem', 'table', 'tableRow', 'tableCell'],
];
const word = fc.record({
  type: fc.constant('text'),
  text: fc.stringMatching(/^Q[a-z]{1,6}Q$/),
  marks: fc.subarray([{ type: 'code' }, { type: 'strike' }, { type: 'link', attrs: { href: 'https://example.com' } }]),
});
/** A list holds only containers. */
const { container } = fc.letrec<{ container: DocumentNode }>((tie) => ({
  container: fc
    .record({
      type: fc.constantFrom(...CONTAINERS),
      content: fc.array(fc.oneof({ maxDepth: 4 }, word, tie('container')), { maxLength: 3 }),
    })
    .filter(({ type, content }) => type !== 'orderedList' || content.every((each) => each.type !== 'text')),
}));

const nodesIn = (node: DocumentNode): DocumentNode[] => [node, ...(node.content ?? []).flatMap(nodesIn)];
const paragraphOf = (...content: DocumentNode[]): DocumentNode => ({ type: 'paragraph', content });
const said = (words: string): DocumentNode => paragraphOf({ type: 'text', text: words });

test('a note keeps its mark and its text, and holds no mention and no empty text', () => {
  fc.assert(
    fc.property(notes, (note) => {
      const nodes = nodesIn(documentOf(note));
      expect(markIn({ body: textOf(nodes[0]) })).toEqual(note.mark);
      expect(nodes.filter(({ type }) => !['doc', 'paragraph', 'blockquote', 'text'].includes(type))).toEqual([]);
      const texts = nodes.filter(({ type }) => type === 'text').map((node) => node.text);
      expect(texts.slice(1)).toEqual(note.paragraphs.map((paragraph) => paragraph.text).filter(Boolean));
    }),
    SEEDED,
  );
});

test('a comment that quotes ours does not take on its mark', () => {
  fc.assert(
    fc.property(
      notes,
      (note) => markIn({ body: textOf({ type: 'blockquote', content: documentOf(note).content }) }) === null,
    ),
    SEEDED,
  );
});

test('every word of a document is read once and in order, however it is nested', () => {
  fc.assert(
    fc.property(container, (document) => {
      expect(textOf(document).match(/Q[a-z]+Q/g) ?? []).toEqual(nodesIn(document).flatMap((node) => node.text ?? []));
    }),
    SEEDED,
  );
});

test.each<[string, DocumentNode]>([
  ['~~old~~', { type: 'text', text: 'old', marks: [{ type: 'strike' }] }],
  [
    '3. a\n   b',
    { type: 'orderedList', attrs: { order: 3 }, content: [{ type: 'listItem', content: [said('a'), said('b')] }] },
  ],
  ['Steps\n\na', { type: 'expand', attrs: { title: 'Steps' }, content: [said('a')] }],
  ['2026-01-01', { type: 'date', attrs: { timestamp: '1767225600000' } }],
  [
    '@Ann:tada:',
    paragraphOf(
      { type: 'mention', attrs: { id: '1', text: '@Ann' } },
      { type: 'emoji', attrs: { shortName: ':tada:' } },
    ),
  ],
  ['[attachment: crash.png]', { type: 'mediaSingle', content: [{ type: 'media', attrs: { alt: 'crash.png' } }] }],
])('%j is read from its node', (expected, node) => {
  expect(textOf(node)).toBe(expected);
});
