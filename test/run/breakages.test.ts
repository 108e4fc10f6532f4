import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { chooseBreakages } from '../../src/run/verify/proof/breakages.js';
import { functionDeclaredIn, linesOfSource, PASSES_A_NAME_ON } from '../../src/run/verify/proof/source-text.js';

const breakagesOf = (path: string, source: string, count = 20) =>
  chooseBreakages(
    linesOfSource(path, source).map((line, index) => ({ ...line, path, source, index, entry: null })),
    count,
  );

test.each([
  ['a.js', 'return a + 1; // b - 2', ['return a - 1; // b - 2', 'return a + 2; // b - 2']],
  ['a.js', "const sum = text['a + 1'][0];", []],
  [
    'a.js',
    'return `Hello ${name}`.toUpperCase();',
    ['return `Hello ${name}`.toLowerCase();', 'return `XHello ${name}`.toUpperCase();'],
  ],
  [
    'a.py',
    'if not done and a // b == c:',
    ['if not done and a // b != c:', 'if not done or a // b == c:', 'if done and a // b == c:'],
  ],
  ['a.py', '"""Adds\na + 1."""\nlogger.info(a + 1)', []],
  ['a.rs', "fn f<'a>(x: &'a str) -> bool { true }", ["fn f<'a>(x: &'a str) -> bool { false }"]],
  ['a.go', 'for i := 0; i < n; i++ {', []],
  ['a.sh', 'greet() { echo hello >&2; }', ['greet() { echo Xhello >&2; }']],
  ['a.js', 'if (dir !== home)\n  rmSync(dir);', []],
])('%s: %j', (path, source, expected) => {
  expect(breakagesOf(path, source).map((breakage) => breakage.source)).toEqual(expected);
});

test.each([
  ['return words;', ['a', 'b']],
  ['return words.join(); // all', 'a,b'],
  ['return new Map(words.entries());', new Map(['a', 'b'].entries())],
  ['return { words };', undefined],
])('where nothing else can be broken, `%s` gives another result', (source, right) => {
  const results = breakagesOf('a.js', source).map((each) => new Function('words', each.source)(['a', 'b']));
  expect(results).toHaveLength(right ? 1 : 0);
  expect(results).not.toContainEqual(right);
});

test('they are spread over the new lines, one to a line', () => {
  const source = Array.from({ length: 60 }, (_, at) => `sum += ${at};`).join('\n');
  expect(breakagesOf('a.js', source, 6).map(({ line }) => line.index)).toEqual([0, 20, 40, 10, 30, 50]);
});

test.each([
  ['export async function load(a) {', 'load'],
  ['export const cap = (n) => n;', 'cap'],
  ['func (f *FlagSet) Parse(args []string) error {', 'Parse'],
  ['    def total(self):', 'total'],
  ['pub fn jaro<T>(a: T) {', 'jaro'],
  ['const limit = 9; // function of nothing', null],
])('%s declares %s', (line, name) => {
  expect(functionDeclaredIn(linesOfSource('a.js', line)[0]!)).toBe(name);
});

test('whatever the text, blanking keeps every place, and a breakage changes its own line alone', () => {
  const piece = fc.constantFrom(
    ' + ',
    ' == ',
    '1',
    'true',
    'return ',
    '"',
    "'",
    '`',
    '"""',
    '/*',
    '*/',
    '//',
    '#',
    '\\',
    '\n',
    '\r\n',
    'a',
    '😀',
  );
  const property = fc.property(
    fc.array(piece, { maxLength: 40 }),
    fc.constantFrom('a.js', 'a.py', 'a.rs'),
    (pieces, path) => {
      const source = pieces.join('');
      const lines = source.split('\n');
      expect(linesOfSource(path, source).map(({ text, code }) => [text.length, code.length])).toEqual(
        lines.map(({ length }) => [length, length]),
      );
      for (const { line, source: broken } of breakagesOf(path, source))
        expect(broken.split('\n').flatMap((each, index) => (each === lines[index] ? [] : index))).toEqual([line.index]);
    },
  );
  fc.assert(property, { seed: 23, numRuns: 300 });
});

test.each([
  ["import { a } from './a.js'; // for b", true],
  ['use crate::a;', true],
  ["import { a } from './a.js'; export const b = () => a(1);", false],
  ['import os; os.remove(path)', false],
])('"%s" only passes a name on: %s', (line, expected) => {
  expect(PASSES_A_NAME_ON.test(line)).toBe(expected);
});
