import { expect, test } from '@jest/globals';
import { onlyTests } from '../../src/tasks/checks/only-tests.js';

const FILES: Record<string, string> = {
  test: '',
  'web/package.json': JSON.stringify({ scripts: { test: 'vitest run --config test', all: 'npm test' } }),
  'web/test': '',
};
const project = {
  exists: (path: string) => path in FILES,
  list: () => [],
  read: (path: string) => FILES[path] ?? null,
};

test.each([
  ['node --test test', ['test/a b.test.js', 'test/data.json'], "node --test 'test/a b.test.js'"],
  ['A=1 python3 -m pytest test -q', ['test/test_a.py'], 'A=1 python3 -m pytest -q test/test_a.py'],
  ['go vet ./... && go test -race ./...', ['x/a_test.go'], "go vet ./... && go test -race -run '^(TestA)$' ./x"],
  ['cargo test --lib', ['src/lib.rs'], 'cargo test --lib -- TestA'],
  [
    'cd web && npm test',
    ['web/a.test.ts', 'b.test.ts'],
    'cd web && (PATH="$PWD/node_modules/.bin:$PATH"; vitest run --config test a.test.ts)',
  ],
  ['cd web && npm run all', ['web/a.test.ts'], null],
  ['pytest', ['test/data.toml'], null],
  ['pytest | tee log', ['test/test_a.py'], null],
  ['make test', ['test/test_a.py'], null],
])('%s on %j', (line, files, expected) => {
  expect(onlyTests(line, { files, functions: ['TestA'] }, project)).toBe(expected);
});
