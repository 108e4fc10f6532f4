// The files in runner-output are what each runner printed for one small suite: stdout, then stderr, less some traces.
import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { TestResults } from '../../src/tasks/checks/test-names.js';

const outputOf = (name: string): string => readFileSync(new URL(`runner-output/${name}.txt`, import.meta.url), 'utf8');

function read(output: string) {
  const results = new TestResults();
  for (const line of output.split('\n')) results.push(line);
  return { failing: results.failing(), passing: results.passing() };
}

const FAILING = ['loans > fines > caps', 'loans > renews (twice)'];
const PASSING = ['loans > fines > adds up', 'loans > lends a book', 'stands alone'];
const inFile = (names: string[]): string[] => names.map((name) => `test/loans.test.js > ${name}`);
const JS_FAILING = ['test/broken.test.js', ...inFile(FAILING)];
const PY_FAILING = [
  'tests/test_broken.py',
  'tests/test_loans.py > TestFines > test_caps',
  'tests/test_loans.py > test_renews[a - b]',
];
const GO_FAILING = ['library/fines', 'library/loans > TestFines', 'library/loans > TestFines/caps'];

const RUNS: [string, string[], string[]][] = [
  ['jest', JS_FAILING, ['test/books.test.js']],
  ['jest-verbose', JS_FAILING, ['test/books.test.js', 'test/books.test.js > lists', ...inFile(PASSING)]],
  ['vitest', JS_FAILING, ['test/books.test.js']],
  ['vitest-verbose', JS_FAILING, ['test/books.test.js > lists', ...inFile(PASSING)]],
  ['node-tap', ['broken.test.js', ...FAILING], PASSING],
  ['node-spec', ['broken.test.js', ...FAILING], PASSING],
  ['mocha', FAILING, PASSING],
  ['mocha-broken', ['mocha could not load a test file'], []],
  ['pytest', PY_FAILING, ['tests/test_books.py']],
  [
    'pytest-verbose',
    PY_FAILING,
    ['tests/test_books.py > test_lists', 'tests/test_loans.py > test_lends', 'tests/test_loans.py > test_renews[c]'],
  ],
  ['go', GO_FAILING, ['library/books']],
  [
    'go-verbose',
    GO_FAILING,
    ['library/books', 'library/books > TestLists', 'library/loans > TestFines/adds_up', 'library/loans > TestLends'],
  ],
  [
    'cargo',
    ['library > tests::caps'],
    ['Doc-tests library > src/lib.rs - lend', 'library > tests::lends', 'library > tests::refuses', 'loans > lends'],
  ],
  ['cargo-broken', ['library (test "broken")'], []],
];

test.each(RUNS)(
  'the output of %s gives its tests, whatever the line ends, folder and times',
  (name, failing, passing) => {
    const output = outputOf(name);
    expect(read(output)).toEqual({ failing, passing });
    const again = output
      .replaceAll('\n', '\r\n')
      .replaceAll(' /library/', ' /lane-2/')
      .replace(/\d(?= ?m?s\b)/g, '77');
    expect(read(again)).toEqual({ failing, passing });
  },
);

test('a check that runs two runners gives the tests of both', () => {
  for (const [first, failing] of RUNS) {
    for (const [second, more] of RUNS.filter(([name]) => name.slice(0, 2) !== first.slice(0, 2))) {
      expect(read(outputOf(first) + outputOf(second)).failing).toEqual([...new Set([...failing, ...more])].sort());
    }
  }
});

test('endless output keeps a bounded number of names, and still its failures', () => {
  const passes = Array.from({ length: 60_000 }, (_, index) => `ok ${index} - case ${index}`);
  const { failing, passing } = read([...passes, `not ok 1 - ${'x'.repeat(100_000)}`].join('\n'));
  expect(passing).toHaveLength(50_000);
  expect(failing).toEqual(['x'.repeat(400)]);
});

test('lines in any order never make a name both pass and fail', () => {
  const anyLine = fc.constantFrom(...RUNS.flatMap(([name]) => outputOf(name).split('\n')));
  fc.assert(
    fc.property(fc.array(anyLine, { maxLength: 200, size: 'max' }), (some) => {
      const { failing, passing } = read(some.join('\n'));
      expect(passing.filter((name) => failing.includes(name))).toEqual([]);
    }),
    { seed: 1 },
  );
});

test.each(RUNS)('%s reads the same when pnpm runs it in a workspace', (name, failing, passing) => {
  const output = outputOf(name).replace(/^/gm, '\x1b[35mpackages/loans\x1b[39m \x1b[96mtest\x1b[39m: ');
  expect(read(output)).toEqual({ failing, passing });
});

test.each([
  ['its dots', 'tests/test_fines.py ..                   [100%]'],
  ['its name', 'tests/test_fines.py::TestFines::test_each PASSED    [100%]'],
])('a test of pytest 9 fails with its subtest, although %s say that it passed', (_, progress) => {
  const summary = [
    '=== short test summary info ===',
    'SUBFAILED[a - b [c]] (i=1) tests/test_fines.py::TestFines::test_each - AssertionError: x',
  ];
  expect(read([progress, ...summary].join('\n'))).toEqual({
    failing: ['tests/test_fines.py > TestFines > test_each'],
    passing: [],
  });
});
