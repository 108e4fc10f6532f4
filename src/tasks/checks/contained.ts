// A check that another one runs anyway would only double the wait.
import type { ProjectFiles } from '../project-files.js';
import { partsOf, type Part } from './parts.js';

/** In each row, a command does all that those after it do. */
const LADDERS = [
  ['gradle build', 'gradle check', 'gradle test'],
  ['mvn install', 'mvn verify', 'mvn package', 'mvn test', 'mvn compile'],
  ['cargo test --workspace', 'cargo test', 'cargo check'],
  ['dotnet test', 'dotnet build'],
  ['swift test', 'swift build'],
  ['mix test', 'mix compile'],
];
const TEST_RUNNER =
  /^(?:npm run test|pytest|jest|vitest|mocha|rspec|(?:\S*\/)?(?:phpunit|pest)|(?:cargo|go|mix|dotnet|swift|gradle|mvn|\S*rails|php artisan) test)\b/;
/** Arguments that pick some of the tests, or stop early. */
const NARROWING =
  /^(?: --)?(?: (?:(?:-[kmtp]|-run|--(?:filter|grep|only|tests|package|test|max-failures|maxfail))[ =](?:"[^"]*"|'[^']*'|\S+)|-Dtest=\S+|-[xqv]|--(?:lib|doc|lf|failed|stale|bail|verbose)|[\w.][\w./:*-]*))+$/;

/** Arguments that run the same tests, with more to see or on more cores. */
const ADDING = / (?:-race|-{1,2}cov[\w-]*(?:=\S+)?|-count=1|-n auto|"?\$@"?)(?= |$)/g;

const withoutClean = ({ command }: Part): string => command.replace(/^(mvn|gradle) clean /, '$1 ');

function covers(whole: Part, part: Part): boolean {
  if (whole.folder !== part.folder) return false;
  const [wide, narrow] = [withoutClean(whole), withoutClean(part)];
  if (wide === narrow || (TEST_RUNNER.test(wide) && wide.replace(ADDING, '') === narrow)) return true;
  if (LADDERS.some((row) => row.includes(wide) && row.indexOf(narrow) > row.indexOf(wide))) return true;
  const start = wide.replace(/ (?:\.\/\.\.\.|--workspace)$/, '');
  return TEST_RUNNER.test(wide) && narrow.startsWith(`${start} `) && NARROWING.test(narrow.slice(start.length));
}

function contains(whole: Part[], parts: Part[]): boolean {
  const doing = parts.filter(({ isAlias, command }) => !isAlias && !command.startsWith('echo '));
  return doing.length > 0 && doing.every((part) => whole.some((each) => covers(each, part)));
}

/** One that contains others takes the place of the first of them, since a later check may need what that one builds. */
export function withoutContained(commands: string[], project: ProjectFiles): string[] {
  const checks = [...new Set(commands)].map((command) => ({ command, parts: partsOf(command, project) }));
  const widest = checks.map((check) =>
    checks.reduce((wide, other) => {
      const isWider =
        contains(other.parts, wide.parts) &&
        (!contains(wide.parts, other.parts) || checks.indexOf(other) < checks.indexOf(wide));
      return isWider ? other : wide;
    }, check),
  );
  return [...new Set(widest.map(({ command }) => command))];
}
