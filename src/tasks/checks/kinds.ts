// A heading such as "Commands" lists everything that a project can run. This picks out the commands that check the
// work.
import { posix } from 'node:path';
import { isCommand, ownPartOf, withoutLauncher } from './commands.js';

const word = (names: string): RegExp => new RegExp(`(?:^|[ (/:_'"-])(?:${names})(?![a-z])`, 'i');

const KINDS = {
  types: word('type-?check|check[:-]types|types|tsc|mypy|pyright'),
  lint: word('lint|eslint|clippy|vet|ruff|flake8|pylint|rubocop|staticcheck|shellcheck|credo|phpstan|analyze'),
  test: word('tests?|specs?|pytest|unittest|jest|vitest|mocha|rspec|phpunit|pest|testthat|ctest|nextest|bats|tox|nox'),
  check: word('check|verify|validate'),
  build: word('build|compile'),
};
type Kind = keyof typeof KINDS;

const DOES_MORE = word(
  'deploy|publish|release|install|setup|init|add|new|create|generate|gen|migrate|seed|reset|clean|update|upgrade|fix|' +
    'dev|serve|server|start|open|docker|compose|e2e|integration|conformance|smoke|playwright|cypress|live|bench|benchmark|fuzz|mutation\\w*|help|version',
);
// One file or test stands for "any", as an example.
const EXAMPLE =
  /\.(?:test|spec)\.\w+|(?:test_\w+|_test|_spec)\.\w+|\w::(?!test(?:_local)?\()| -(?:[kturm]|run|Dtest|-grep|-filter|-testNamePattern|-tests|-only|-max-failures)[ =]| --(?:failed|lf|stale)\b|\btest_file\(|filter *=/;
const NAMED_BY_ANY_WORD = /^(?:npm|pnpm|yarn|bun|mise|deno|Rscript|xcodebuild|(?:\.\/)?(?:mvn|gradle)w?)$/;
const NAMED_BY_THREE = /^(?:\S+ (?:manage\.py|artisan|CMD)|zig build|composer run\S*) /;
const SCRIPT = /^(?:(?:ba)?sh |\.\/)[\w./-]+$/;

export function kindOf(command: string, note = ''): Kind | null {
  const own = withoutLauncher(ownPartOf(command));
  if (DOES_MORE.test(own.replace(/ --release\b|(?<=mvnw?|gradlew?) clean(?= )/, '')) || EXAMPLE.test(own)) return null;
  // Only the words beside a script tell what it does.
  if (SCRIPT.test(own) && DOES_MORE.test(note)) return null;
  // What a program is, and its subcommand or script, come first. Its arguments may be called anything.
  const head = own.split(' ');
  const count = NAMED_BY_ANY_WORD.test(head[0] ?? '') ? head.length : NAMED_BY_THREE.test(head.join(' ')) ? 3 : 2;
  const name = head
    .slice(0, count)
    .map((each) => (/\/run[\w.-]*$/.test(each) ? each : posix.basename(each)))
    .join(' ');
  if (/^(?:grep|test) /.test(name)) return null;
  const kinds = Object.keys(KINDS) as Kind[];
  const said = SCRIPT.test(own) ? kinds.find((kind) => KINDS[kind].test(note)) : undefined;
  const kind = kinds.find((each) => KINDS[each].test(name)) ?? said ?? null;
  // Much is called a check that says nothing of the code.
  return kind === 'check' && !isCommand(command, false) ? null : kind;
}

/** One that ends in a path covers only that. */
const isPartial = (command: string): boolean => / (?!\.\/\.\.\.$)[\w.-]+\/\S*$/.test(ownPartOf(command));

/** One test, lint, type-check and build command of each program: the first that is whole. The others are its variants. */
export function oneOfEachKind<T extends { command: string; note: string }>(found: T[]): T[] {
  const chosen = new Map<string, T>();
  for (const each of found) {
    const kind = kindOf(each.command, each.note);
    const key = `${kind} ${familyOf(each.command)}`;
    const earlier = chosen.get(key);
    if (kind && (!earlier || (isPartial(earlier.command) && !isPartial(each.command)))) chosen.set(key, each);
  }
  return [...chosen.values()];
}

function familyOf(command: string): string {
  const [folder = ''] = /^(?:cd \S+ && )*/.exec(command) ?? [];
  const [program = ''] = ownPartOf(command).split(' ');
  if (/^(?:npm|npx|pnpm|yarn|bunx?|node|jest|vitest|tsc|eslint)$/.test(program)) return `${folder}node`;
  return folder + (/^(?:python3?|pytest|uvx?|poetry|tox)$/.test(program) ? 'python' : program);
}
