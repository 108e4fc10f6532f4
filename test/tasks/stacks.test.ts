// The checks that are found in projects of many kinds.
import { describe, expect, test } from '@jest/globals';
import { discoverChecks } from '../../src/tasks/checks.js';
import { uncheckedLanguage } from '../../src/tasks/checks/main-language.js';
import { json, lines, projectOf } from './reading.js';

type Files = Record<string, string>;
const checksOf = (files: Files) => discoverChecks(projectOf(files)).commands;
const empty = (...paths: string[]): Files => Object.fromEntries(paths.map((path) => [path, '']));
const scripts = (entries: Files) => json({ scripts: entries });
const fence = (...commands: string[]) => lines('```bash', ...commands, '```');
const validation = (...commands: string[]) => lines('## Validation', fence(...commands));

test.each<[string, Files, string[]]>([
  ['Gradle', empty('gradlew', 'build.gradle.kts'), ['./gradlew test']],
  ['Gradle with no wrapper', empty('settings.gradle'), ['gradle test']],
  ['Kotlin Multiplatform', { gradlew: '', 'build.gradle.kts': 'kotlin("multiplatform")' }, ['./gradlew check']],
  ['Maven', empty('pom.xml', 'core/pom.xml'), ['mvn test']],
  ['Maven with a wrapper', empty('pom.xml', 'mvnw'), ['./mvnw test']],
  ['a solution', { 'A.sln': '"A", "src\\A.csproj"\n"B", "B.Tests\\B.Tests.csproj"' }, ['dotnet test']],
  ['a solution with no tests', { 'A.sln': '"A", "src\\A.csproj"' }, ['dotnet build']],
  ['a solution beside a project', empty('My App.sln', 'A.csproj', 'Tests/T.csproj'), ["dotnet test 'My App.sln'"]],
  ['Rails', empty('Gemfile', 'bin/rails', 'test/a_test.rb'), ['bin/rails test']],
  ['Rails with RSpec', empty('Gemfile', 'bin/rails', 'spec/rails_helper.rb', 'test/.keep'), ['bundle exec rspec']],
  ['a gem', empty('Gemfile', 'Rakefile', 'test/test_a.rb'), ['bundle exec rake test']],
  ['a Gemfile for a site', empty('Gemfile'), []],
  [
    'Laravel',
    { ...empty('artisan', 'composer.json', 'phpunit.xml'), 'package.json': scripts({ typecheck: 'tsc' }) },
    ['npm run typecheck', 'php artisan test'],
  ],
  ['PHPUnit', empty('composer.json', 'phpunit.xml.dist'), ['vendor/bin/phpunit']],
  ['a Composer script', { 'composer.json': json({ scripts: { test: ['@lint', 'phpunit'] } }) }, ['composer test']],
  ['Elixir', empty('mix.exs'), ['mix test']],
  ['Swift', { 'Package.swift': '.testTarget(name: "A")' }, ['swift test']],
  ['Swift with no tests', { 'Package.swift': '.target(name: "A")' }, ['swift build']],
  ['Zig', { 'build.zig': 'b.step("test", "Run")' }, ['zig build test']],
  ['R', empty('DESCRIPTION', 'tests/testthat.R'), ["Rscript -e 'testthat::test_local()'"]],
  ['Django', empty('manage.py', 'requirements.txt'), ['python3 manage.py test']],
  ['unittest', { 'setup.py': '', 'tests/test_a.py': 'class A(TestCase)' }, ['python3 -m unittest discover -s tests']],
  ['a Cargo workspace', { 'Cargo.toml': '[package]\n[workspace]\nmembers = ["a"]' }, ['cargo test --workspace']],
])('%s', (_, files, expected) => expect(checksOf(files)).toEqual(expected));

describe('in a repository with several projects', () => {
  const SHOP = { 'server/Cargo.toml': '', 'web/package.json': scripts({ test: 'jest' }) };
  const EACH = ['cd server && cargo test', 'cd web && npm test'];

  test('each manifest gives commands for its own folder', () => {
    expect(checksOf({ ...SHOP, ...empty('examples/a/go.mod', 'node_modules/b/go.mod') })).toEqual(EACH);
  });

  test("a workspace's packages use the root's package manager", () => {
    const files = { 'pnpm-lock.yaml': '', 'package.json': scripts({ lint: 'eslint .' }) };
    const member = scripts({ lint: 'eslint .', test: 'vitest run' });
    expect(checksOf({ ...files, 'packages/a/package.json': member })).toEqual([
      'pnpm run lint',
      'cd packages/a && pnpm test',
    ]);
  });

  test('a tested root is joined by its front end, and not by a binding or by what it runs itself', () => {
    const binding = { 'python/pyproject.toml': 'pytest' };
    expect(checksOf({ 'Cargo.toml': '', ...SHOP, ...binding })).toEqual(['cargo test', 'cd web && npm test']);
    expect(checksOf({ 'package.json': scripts({ test: 'cd server && cargo test' }), ...SHOP })).toEqual(['npm test']);
  });

  test.each([
    ['headings', lines('## Commands', '### Server (`server/`)', fence('cargo test'), '### Web', fence('npm test'))],
    ['nothing', lines('## Commands', fence('cargo test', 'npm test'))],
    ['one cd after another', validation('cd server', 'cargo test', 'cd web', 'npm test')],
    ['a cd to a neighbour', validation('cd server', 'cargo test', 'cd ../web', 'npm test')],
  ])('a document places its commands by %s', (_, text) => {
    expect(checksOf({ ...SHOP, 'CLAUDE.md': text })).toEqual(EACH);
  });

  test('of two folders that could run a command, the one that is named does', () => {
    const files = { ...SHOP, 'admin/package.json': SHOP['web/package.json'], 'package.json': scripts({ test: 'a' }) };
    expect(checksOf({ ...files, 'AGENTS.md': validation('# from web/', 'npm test') })).toEqual([EACH[1]]);
    expect(checksOf({ ...files, 'AGENTS.md': validation('# web and admin', 'npm test') })).toEqual(['npm test']);
  });

  test('a command for a project that is yet to be built stays as it is', () => {
    expect(checksOf({ 'AGENTS.md': validation('cargo test') })).toEqual(['cargo test']);
  });
});

describe('a check that another contains is dropped', () => {
  const PACKAGE = scripts({ lint: 'eslint .', test: 'jest', check: 'npm run lint && npm test', build: 'tsc' });
  test.each<[string[], string[]]>([
    [
      ['npm run lint', 'npm run build', 'npm test', 'npm run check'],
      ['npm run check', 'npm run build'],
    ],
    [['npm test', 'npx jest'], ['npm test']],
    [['make lint', 'make ci'], ['make ci']],
    [['./gradlew test', './gradlew build'], ['./gradlew build']],
    [['pytest tests/unit', 'python3 -m pytest'], ['python3 -m pytest']],
    [['go test ./...', 'go test ./store/'], ['go test ./...']],
    [
      ['cargo test', 'cargo test --all-features'],
      ['cargo test', 'cargo test --all-features'],
    ],
    [
      ['cd a && pytest', 'cd b && pytest'],
      ['cd a && pytest', 'cd b && pytest'],
    ],
  ])('%j', (listed, expected) => {
    const files = { 'package.json': PACKAGE, Makefile: 'lint:\n\truff .\nci: lint\n\tpytest\n' };
    expect(checksOf({ ...files, 'AGENTS.md': validation(...listed) })).toEqual(expected);
  });
});

test.each(['mix test --max-failures n', 'mix test --only tag', 'go test -run TestName ./...', 'pytest -k pattern'])(
  'the tip `%s` is no check',
  (tip) => {
    const real = 'MIX_ENV=test mise exec -- mix test';
    for (const heading of ['## Validation', '## Testing'])
      expect(checksOf({ 'AGENTS.md': lines(heading, fence(tip, real)) })).toEqual([real]);
  },
);

test('a test command of R is made able to fail', () => {
  const files = { 'CLAUDE.md': lines('## Commands', fence('Rscript -e "devtools::test()"')) };
  expect(checksOf(files)).toEqual(['Rscript -e "devtools::test(stop_on_failure = TRUE)"']);
});

test.each<[string, string | null]>([
  ['npm run lint', 'PHP'],
  ['sh node-only.sh', 'PHP'],
  ['npm test', null],
  ['vendor/bin/phpunit', null],
  ['docker compose run tests', null],
  ['./unknown', null],
])('with the check `%s`, the main language that lacks one is %s', (command, expected) => {
  const files = {
    ...empty('app/A.php', 'app/B.php', 'js/a.js', 'node_modules/a/a.js', 'node_modules/a/b.js'),
    'package.json': scripts({ lint: 'eslint .', test: 'php artisan test' }),
    'node-only.sh': '# no php here\nnpm run lint\n',
  };
  expect(uncheckedLanguage([command], projectOf(files))).toBe(expected);
});

test('of the test commands in a list, the whole suite is taken and not a part of it', () => {
  const text = lines(
    '## Testing',
    fence('pnpm vitest run test/unit/', 'pnpm test', './scripts/conformance.sh # tests'),
  );
  expect(checksOf({ 'AGENTS.md': text })).toEqual(['pnpm test']);
});

test("a workspace's test script does not stand for a back end in another language", () => {
  const files = { 'package.json': scripts({ test: 'turbo run test' }), 'backend/pyproject.toml': 'pytest' };
  expect(checksOf(files)).toEqual(['npm test', 'cd backend && python3 -m pytest']);
});

test.each<[string, Files, string[]]>([
  ['a test:unit with no test', { 'package.json': scripts({ 'test:unit': 'vitest' }) }, []],
  [
    'one with a test',
    { 'package.json': scripts({ 'test:unit': 'vitest' }), 'src/__tests__/a.spec.ts': '' },
    ['npm run test:unit'],
  ],
  ['`make check` beside real tests', { Makefile: 'check:\n\t./doctor\n', 'api/mix.exs': '' }, ['cd api && mix test']],
  [
    'a script that only lies among the tests',
    { 'CLAUDE.md': lines('## Commands', fence('dotnet test', 'pwsh tests/verify-packages.ps1')) },
    ['dotnet test'],
  ],
])('what only sounds like a check is left out: %s', (_, files, expected) => expect(checksOf(files)).toEqual(expected));

const listing = (...commands: string[]) => ({ 'AGENTS.md': lines('## Commands', fence(...commands)) });

test.each<[string, Files, string[]]>([
  [
    'a formatter that rewrites files, behind a launcher with options',
    listing('uv run --frozen pytest', 'uv run --frozen ruff format .', 'uv run --group dev ruff check .'),
    ['uv run --frozen pytest', 'uv run --group dev ruff check .'],
  ],
  [
    'tests that a shell script runs too',
    {
      ...listing('uv run pytest', './scripts/test'),
      'scripts/test': '#!/bin/sh\nuv run coverage run -m pytest -n auto "$@"\n',
    },
    ['./scripts/test'],
  ],
  [
    'tests that make runs with coverage',
    { ...listing('make test', 'go test ./...'), Makefile: 'test:\n\tgo test -race -coverprofile=c.out ./...\n' },
    ['make test'],
  ],
  [
    'a script that is said to do more than check',
    listing('# Full build (clean, build, test, package)', './build.sh', '# Tests', 'dotnet test'),
    ['dotnet test'],
  ],
  [
    'nothing, and gains nothing, beside a task that may run any tests',
    { ...listing('go vet ./...', 'task test'), 'go.mod': '' },
    ['go vet ./...', 'task test'],
  ],
])('a list of commands loses %s', (_, files, expected) => expect(checksOf(files)).toEqual(expected));

test('a list that lints a language and names no tests for it takes them from its manifest', () => {
  const files = {
    ...listing('cd api && pytest', 'cd web && npm run lint'),
    'api/pyproject.toml': 'pytest',
    'web/package.json': scripts({ lint: 'eslint .', test: 'jest' }),
  };
  expect(checksOf(files)).toEqual(['cd api && pytest', 'cd web && npm run lint', 'cd web && npm test']);
});

test('Kotlin Multiplatform is known from the catalog of plugins', () => {
  const files = {
    'build.gradle': 'plugins { alias(libs.plugins.kotlin) }',
    'gradle/libs.versions.toml': 'kotlin = "org.jetbrains.kotlin.multiplatform:2.0.0"',
  };
  expect(checksOf(files)).toEqual(['gradle check']);
});

test('Go that is tested with build tags is checked through make', () => {
  expect(checksOf({ 'go.mod': '', Makefile: 'test:\n\tgo test -tags $(TAGS) ./...\n' })).toEqual(['make test']);
});
