// Each language's project files, and the checks that they imply.
import { textIfAny, type ProjectFiles } from '../../project-files.js';
import { DOTNET_MANIFEST, dotnetChecks } from './dotnet.js';
import { nodeChecks, scriptsIn } from './node.js';
import { PYTHON_MANIFESTS, pythonChecks } from './python.js';

export interface Stack {
  language: string;
  /** The endings of its source files, and the programs that check them. */
  sources: RegExp;
  programs: RegExp;
  /** The file that makes a folder a project of this stack. */
  manifestIn(names: string[]): string | undefined;
  checks(project: ProjectFiles, root: ProjectFiles): string[];
}

const named =
  (...files: string[]): Stack['manifestIn'] =>
  (names) =>
    files.find((file) => names.includes(file));

const programs = (names: string): RegExp => new RegExp(`(?<![\\w.-])(?:${names.replaceAll(' ', '|')})(?![\\w-])`);

const mentions = (project: ProjectFiles, pattern: RegExp, ...files: string[]): boolean =>
  files.some((file) => pattern.test(textIfAny(project, file)));

/** Whether a manifest says something, and nothing of tests. */
const lacksTests = (project: ProjectFiles, file: string, tests: RegExp): boolean =>
  mentions(project, /\S/, file) && !mentions(project, tests, file);

function jvmChecks(project: ProjectFiles): string[] {
  if (project.exists('pom.xml')) return [`${project.exists('mvnw') ? './mvnw' : 'mvn'} test`];
  if (project.exists('build.sbt')) return ['sbt test'];
  // A project of Kotlin Multiplatform has a test task for each target, and none that is called "test".
  const task = mentions(project, /multiplatform/i, 'build.gradle.kts', 'build.gradle', 'gradle/libs.versions.toml')
    ? 'check'
    : 'test';
  return [`${project.exists('gradlew') ? './gradlew' : 'gradle'} ${task}`];
}

function goChecks(project: ProjectFiles): string[] {
  // Code that is tested with build tags may not compile without them.
  const needsTags = mentions(project, /^test *:.*(?:\r?\n\t.*)*?go test .*-tags/m, 'Makefile');
  return needsTags ? ['make test'] : ['go vet ./...', 'go test ./...'];
}

function rubyChecks(project: ProjectFiles): string[] {
  const hasSpecs = project.exists('.rspec') || project.list('spec').some((name) => /_(?:spec|helper)\.rb$/.test(name));
  if (hasSpecs || (project.exists('spec') && !project.exists('test'))) return ['bundle exec rspec'];
  if (!project.exists('test')) return [];
  if (project.exists('bin/rails')) return ['bin/rails test'];
  return project.exists('Rakefile') ? ['bundle exec rake test'] : [];
}

function phpChecks(project: ProjectFiles): string[] {
  const hasTests = ['phpunit.xml', 'phpunit.xml.dist', 'phpunit.dist.xml'].some(project.exists);
  if (hasTests && project.exists('artisan')) return ['php artisan test'];
  if (scriptsIn(project, 'composer.json').has('test')) return ['composer test'];
  if (mentions(project, /"pestphp\/pest"/, 'composer.json')) return ['vendor/bin/pest'];
  return hasTests ? ['vendor/bin/phpunit'] : [];
}

function rChecks(project: ProjectFiles): string[] {
  if (['tests/testthat.R', 'tests/testthat'].some(project.exists)) return ["Rscript -e 'testthat::test_local()'"];
  return mentions(project, /^Package:/m, 'DESCRIPTION') ? ['R CMD check --no-manual .'] : [];
}

function dartChecks(project: ProjectFiles): string[] {
  const tool = mentions(project, /sdk: *flutter/, 'pubspec.yaml') ? 'flutter' : 'dart';
  return [`${tool} ${project.exists('test') ? 'test' : 'analyze'}`];
}

export const STACKS: Stack[] = [
  {
    language: 'JavaScript or TypeScript',
    sources: /\.(?:[cm]?[jt]sx?|vue|svelte)$/,
    programs: programs('npm npx pnpm yarn bunx? node deno tsc jest vitest eslint'),
    manifestIn: named('package.json'),
    checks: nodeChecks,
  },
  {
    language: 'Rust',
    sources: /\.rs$/,
    programs: programs('cargo'),
    manifestIn: named('Cargo.toml'),
    // Beside a package in the root, a workspace's other members are left out unless they are asked for.
    checks: (project) => [
      mentions(project, /^(?=[^]*^\[package\])[^]*^\[workspace\][^[]*members/m, 'Cargo.toml')
        ? 'cargo test --workspace'
        : 'cargo test',
    ],
  },
  {
    language: 'Go',
    sources: /\.go$/,
    programs: programs('go gotestsum golangci-lint'),
    manifestIn: named('go.mod'),
    checks: goChecks,
  },
  {
    language: 'Python',
    sources: /\.py$/,
    programs: programs('python3? pytest uv poetry pdm pipenv hatch tox nox ruff mypy pyright'),
    manifestIn: named(...PYTHON_MANIFESTS),
    checks: pythonChecks,
  },
  {
    language: 'Java, Kotlin or Scala',
    sources: /\.(?:java|kt|scala|groovy)$/,
    programs: programs('gradlew? mvnw? sbt javac'),
    manifestIn: named(
      'pom.xml',
      'build.gradle.kts',
      'build.gradle',
      'settings.gradle.kts',
      'settings.gradle',
      'build.sbt',
    ),
    checks: jvmChecks,
  },
  {
    language: 'C# or F#',
    sources: /\.[cf]s$/,
    programs: programs('dotnet msbuild'),
    manifestIn: (names) => names.find((name) => DOTNET_MANIFEST.test(name)),
    checks: dotnetChecks,
  },
  {
    language: 'Ruby',
    sources: /\.rb$/,
    programs: programs('ruby bundle rake rails rspec rubocop'),
    manifestIn: named('Gemfile'),
    checks: rubyChecks,
  },
  {
    language: 'PHP',
    sources: /\.php$/,
    programs: programs('php composer phpunit pest phpstan'),
    manifestIn: named('composer.json'),
    checks: phpChecks,
  },
  {
    language: 'Elixir',
    sources: /\.exs?$/,
    programs: programs('mix'),
    manifestIn: named('mix.exs'),
    checks: () => ['mix test'],
  },
  {
    language: 'Swift',
    sources: /\.swift$/,
    programs: programs('swift xcodebuild swiftlint fastlane'),
    manifestIn: named('Package.swift'),
    checks: (project) => [
      !project.exists('Tests') && lacksTests(project, 'Package.swift', /testTarget/) ? 'swift build' : 'swift test',
    ],
  },
  {
    language: 'Zig',
    sources: /\.zig$/,
    programs: programs('zig'),
    manifestIn: named('build.zig'),
    checks: (project) => [lacksTests(project, 'build.zig', /"test"/) ? 'zig build' : 'zig build test'],
  },
  {
    language: 'R',
    sources: /\.[Rr]$/,
    programs: programs('R Rscript'),
    manifestIn: named('DESCRIPTION'),
    checks: rChecks,
  },
  {
    language: 'Dart',
    sources: /\.dart$/,
    programs: programs('dart flutter'),
    manifestIn: named('pubspec.yaml'),
    checks: dartChecks,
  },
  {
    language: 'C or C++',
    sources: /\.(?:c|cc|cpp|cxx)$/,
    programs: programs('cmake ctest meson ninja cc gcc g\\+\\+ clang'),
    manifestIn: named('CMakeLists.txt'),
    // Options and generators differ too much from one project to the next for a guess.
    checks: () => [],
  },
];

const RECIPE_FILES = { Makefile: 'make', makefile: 'make', GNUmakefile: 'make', justfile: 'just', Justfile: 'just' };

/** The checks in a Makefile or a justfile, which serve any language. */
export function recipeChecks(project: ProjectFiles): { commands: string[]; source: string }[] {
  const [source, program] = Object.entries(RECIPE_FILES).find(([file]) => project.exists(file)) ?? [];
  if (!source) return [];
  const has = (target: string): boolean =>
    mentions(project, new RegExp(`^${target}(?: +\\*\\w+)?[ \\t]*:(?!=)`, 'm'), source);
  const targets = ['lint', has('test') ? 'test' : 'check'].filter(has);
  return targets.length > 0 ? [{ source, commands: targets.map((target) => `${program} ${target}`) }] : [];
}
