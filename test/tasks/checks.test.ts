import { describe, expect, test } from '@jest/globals';
import { checksIn, discoverChecks } from '../../src/tasks/checks.js';
import { json, lines, projectOf } from './reading.js';

const section = (...body: string[]): string =>
  lines('# Library', '## Validation', ...body, '## Run', '- `npm run seed`');
const discover = (files: Record<string, string>) => discoverChecks(projectOf(files));

describe('a Validation section', () => {
  test.each([
    ['labelled bullets', ['- Tests: `npm test`', '- **Lint:** `npm run lint` (fast)']],
    ['bullets without code spans', ['- Tests: npm test', '- npm run lint']],
    ['a fence with comments', ['```bash', '# all tests', 'npm test', 'npm run lint  # style', '```']],
    ['a console session', ['```console', '$ npm test', 'make sure 3 passed', '$ npm run lint', '```']],
    ['a table', ['| Check | Command |', '|---|---|', '| Tests | `npm test` |', '| Lint | `npm run lint` |']],
    ['a sentence', ['Run `npm test` and `npm run lint` before each commit.']],
    ['an alternative', ['- `npm test` or `yarn test`', '- `npm run lint`']],
    ['a line that repeats the rest', ['- `npm test`', '- `npm run lint`', '- All: `npm run verify`']],
  ])('gives its commands from %s', (_, body) => {
    const text = section(...body);
    for (const saved of [text, `\uFEFF${text.replaceAll('\n', '\r\n')}`]) {
      expect(checksIn(saved)).toEqual(['npm test', 'npm run lint']);
    }
  });

  test.each(['## VALIDATION', '### Validation commands', '## Quality gates', '## Backpressure', '**Checks:**'])(
    'may be headed %j',
    (heading) => expect(checksIn(lines(heading, '- `go test ./...`'))).toEqual(['go test ./...']),
  );

  test.each([
    '[test command]',
    '<your test command>',
    'npm test -- <file>',
    'pytest path/to/test.py',
    'TODO',
    'src/loans',
    './tests',
    'jest.config.js',
    'npm run test:watch',
    'npx jest --watchAll',
    'tsc -w',
    'cargo watch -x test',
    'npm run dev',
    'npm install',
    'eslint --fix .',
    'cargo fmt',
  ])('never gives %j', (command) => {
    expect(checksIn(section(`- Tests: \`${command}\``))).toEqual([]);
    expect(checksIn(section('```sh', command, '```'))).toEqual([]);
  });

  test.each([
    './scripts/check.sh',
    'CI=1 npm test',
    'npx jest --watchAll=false',
    'cargo fmt --check',
    'cd web && npm test',
  ])('gives %j as written', (command) => expect(checksIn(section(`- \`${command}\``))).toEqual([command]));

  test('a cd in a fence applies to the lines after it', () => {
    expect(checksIn(section('```sh', 'cd web', 'npm test', 'cd ..', 'make lint', '```'))).toEqual([
      'cd web && npm test',
      'make lint',
    ]);
  });

  test('a command that it advises against is left out', () => {
    expect(checksIn(section('- `npm test`', '- Do not run `npm run e2e`', '- One test: `npx jest loans`'))).toEqual([
      'npm test',
    ]);
  });
});

test.each([
  '- Tests live in `test/` and use `vitest`',
  '- Tests run with `jest`',
  '- Framework: `pytest`',
  '- `eslint` is configured in the root',
  '- CI uses `make release-check`',
])('the sentence %j names a tool and gives no check', (sentence) => {
  expect(checksIn(section('- `sh check.sh`', sentence))).toEqual(['sh check.sh']);
});

test.each(['- `pytest`', '- Tests: `pytest`', 'Run the tests with `pytest`.', '- Before a commit, `pytest` must pass'])(
  '%j gives a tool as a check',
  (line) => expect(checksIn(section(line))).toEqual(['pytest']),
);

describe('a general heading', () => {
  test.each(['Tests', 'Testing', 'Running the tests', 'Commands', 'Build, Test, and Development Commands'])(
    '%j gives its test command',
    (heading) => {
      const text = lines(`## ${heading}`, 'Run `sh tests/all.sh` before you finish.');
      expect(discover({ 'CLAUDE.md': text })).toEqual({ commands: ['sh tests/all.sh'], source: 'CLAUDE.md' });
    },
  );

  test('gives one command of each kind, and nothing that serves, deploys, installs, watches or mends', () => {
    const others = [
      'install',
      'run dev',
      'run deploy:test',
      'run test:watch',
      'run lint:fix',
      'run db:seed',
      'run docs',
    ];
    const checks = ['run build', 'run lint', 'run typecheck', 'test'];
    const all = [...others, 'test -- loans.test.ts', ...checks, 'run test:coverage'].map((words) => `npm ${words}`);
    const text = lines('## Commands', '```sh', ...all, 'docker build .', 'node lend.js test', '```');
    expect(discover({ 'AGENTS.md': text }).commands).toEqual(checks.map((words) => `npm ${words}`));
  });

  test('yields to any Validation section, and to a manifest unless it has tests', () => {
    const files = { 'AGENTS.md': lines('## Commands', '- `cargo test --all`'), 'Cargo.toml': '' };
    expect(discover(files).source).toBe('AGENTS.md');
    expect(discover({ ...files, 'CLAUDE.md': section('- `make check`') }).source).toBe('CLAUDE.md');
    expect(discover({ ...files, 'AGENTS.md': lines('## Commands', '- `cargo build`') }).source).toBe('Cargo.toml');
  });
});

describe('discovery', () => {
  const manifest = (scripts: Record<string, string>): string => json({ scripts });

  test('AGENTS.md goes before PROJECT.md, and both before the manifest', () => {
    const files = { 'PROJECT.md': section('- `make check`'), 'Cargo.toml': '' };
    expect(discover({ ...files, 'AGENTS.md': section('- `make test`') })).toEqual({
      commands: ['make test'],
      source: 'AGENTS.md',
    });
    expect(discover({ ...files, 'AGENTS.md': section('- Tests: `[command]`') }).source).toBe('PROJECT.md');
  });

  test.each<[Record<string, string>, string[]]>([
    [
      { 'package.json': manifest({ test: 'jest', lint: 'eslint .', typecheck: 'tsc' }) },
      ['npm run typecheck', 'npm run lint', 'npm test'],
    ],
    [{ 'package.json': manifest({ test: 'jest' }), 'pnpm-lock.yaml': '' }, ['pnpm test']],
    [{ 'package.json': manifest({ test: 'jest' }), 'bun.lock': '' }, ['bun run test']],
    [{ 'package.json': manifest({ test: 'jest --watch', 'test:ci': 'jest' }) }, ['npm run test:ci']],
    [{ 'package.json': manifest({ build: 'tsc' }) }, ['npm run build']],
    [{ 'package.json': manifest({ test: 'echo "Error: no test specified" && exit 1' }) }, []],
    [{ 'package.json': '{', 'Cargo.toml': '' }, ['cargo test']],
    [{ 'go.mod': 'module library' }, ['go vet ./...', 'go test ./...']],
    [{ 'pyproject.toml': '[tool.pytest.ini_options]' }, ['python3 -m pytest']],
    [{ 'pyproject.toml': 'dev = ["pytest"]', 'uv.lock': '' }, ['uv run pytest']],
    [{ Makefile: 'lint:\n\truff .\ntest:\n\tpytest\n' }, ['make lint', 'make test']],
    [{ Makefile: 'test := 1\n' }, []],
    [{}, []],
  ])('the files %j give %j', (files, commands) => {
    expect(discover(files).commands).toEqual(commands);
  });
});
