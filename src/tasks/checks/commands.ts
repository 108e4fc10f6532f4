const RUNNERS = new Set(
  (
    'npm npx pnpm yarn bun bunx deno node tsc eslint prettier biome jest vitest playwright turbo nx make just task ' +
    'cargo go gofmt golangci-lint staticcheck python python3 pytest uv uvx poetry pdm hatch tox nox ruff mypy pyright ' +
    'black flake8 pylint bash sh shellcheck bats mvn gradle dotnet swift xcodebuild mix bundle rake rspec rubocop php ' +
    'composer phpunit flutter dart zig cmake ctest bazel nix docker R Rscript pipenv rails pre-commit mise cabal stack sbt test grep'
  ).split(' '),
);
/** What only prepares the way for the program after it. */
const WRAPPERS =
  /^(?:[A-Z_][A-Z0-9_]*=\S* |timeout \d+\w? |(?:cross-)?env |mise (?:exec|x) -- |direnv exec \S+ |nix develop (?:-c|--command) |devbox run -- )+/;
/** What finds a program among the project's packages, with options of its own. */
const LAUNCHER =
  /^(?:npx|bunx|uvx|(?:pnpm|yarn|bundle) exec|(?:uv|poetry|pdm|hatch|pipenv) run)(?: (?:--(?:group|extra|with|python|package) \S+|-\S+))* /;
const FOLDERS = /^(?:cd \S+ ?(?:&&|;) ?)+/;
const SCRIPT = /^(?:\.\/[\w./-]*\w|[\w./-]+\.sh|[\w./-]*bin\/[\w-]+)$/;
const NOT_A_SCRIPT = /\.(?:md|json|ya?ml|toml|txt|[cm]?[jt]sx?)$|^\.\/(?:src|tests?|lib|docs|dist)$/;
const RUN = '(?:npm|pnpm|yarn|bun|make|just|task)(?: run)?';

const CANNOT_FINISH = [
  // Placeholders. `./...` is Go for every package, and `[ -f x ]` is the shell's test.
  /<[a-z][\w ./|-]*>|(?:^|\s)\[[a-z][^\]]*\]|\{\{|(?<!\$)\{[a-z_-]+\}|(?:^|\s)(?:\.{3}|…)|path\/to\/|\bTODO$|\bTBD\b|\byour[_-]/i,
  // A letter or a sample name in the place of a value: "--max-failures n", "-run TestName".
  /(?:--(?:max-?fail\w*|seed|only|exclude|filter|grep|tests?|tags?)|-run|-[kt]|-Dtest)[ =]["']?(?:[a-zA-Z]|tag|(?:\w*(?:test|class|method)\w?)?name|pattern|keyword|(?:test_?)?(?:foo|xxx|something)|my\w*test\w*)["']?(?: |$)/i,
  // Commands that never end, or that wait for a person.
  /(?:^|[\s:])(?:--)?watch(?:all)?(?![\w./-]|[= ]false)|-watch\b(?![=./])|\b(?:nodemon|watchexec|ptw)\b|\b(?:tsc|jest|vitest|mocha)\b.* -w\b|(?:--|:)(?:ui|headed|debug|interactive)\b(?![=-])|\bcypress open\b|\btail -f\b|[^&]&$/i,
  new RegExp(
    `\\b(?:${RUN}|next|vite|nuxt|astro|ng|deno task) (?:dev|start|serve|server|preview|storybook|run$)(?![\\w-]*[:-](?:test|check|build))\\b`,
  ),
  /\b(?:uvicorn|gunicorn|runserver|http\.server|flask run|rails s(?:erver)?|phx\.server)\b|\bcompose up\b|(?:^|npx )vite$|^(?:cargo|dotnet|go) run(?: \.| --release)?$/,
];
const CHANGES_PROJECT = [
  /--(?:fix|write)\b|:fix\b|\bgit (?:add|commit|push|checkout|reset|tag)\b|^(?:rm|sudo|export|source|echo|open|cat|ls|curl) /,
  new RegExp(
    `^(?:${RUN}|pip3?|uv|poetry|bundle|composer) (?:install|i|add|sync|link|deploy|publish|release|clean)\\b(?!.*&&)|^npm ci$`,
  ),
];
const FORMATS = new RegExp(`^(?:${RUN} (?:format|fmt)|(?:cargo|go) fmt|ruff format|black)(?: (?!.*(?:check|diff))|$)`);

export const withoutWrappers = (command: string): string => command.replace(WRAPPERS, '');

/** `uv run --frozen python -m pytest` is `pytest`. */
export const withoutLauncher = (command: string): string =>
  command
    .replace(LAUNCHER, '')
    .replace(/^python3? -m /, '')
    .replace(/^coverage run -m /, '');

/** The program that does the work, and its arguments. */
export const ownPartOf = (command: string): string => withoutWrappers(withoutWrappers(command).replace(FOLDERS, ''));

/** Whether a command is whole, and runs to its end with nobody there. */
export function endsByItself(command: string): boolean {
  return command.length <= 1000 && !CANNOT_FINISH.some((pattern) => pattern.test(command));
}

/** Whether words outside a code span are a sentence, as "make sure it loads" and "go to the page" are. */
export function isProse(text: string): boolean {
  const unquoted = text.replace(/"[^"]*"|'[^']*'/g, '""');
  return (
    /[.:]$(?<! \.|\.\.\.)|^(?:test|just|task) [a-z]+ [a-z]+(?: |$)|^test [a-z]+$/.test(unquoted) ||
    /(?:^| )(?:sure|the|that|should|must|pass(?:es)?|succeeds|is|are|and|an?|to|in|it|with|works|shows|prints|returns|exits|fails|manually)(?:[ ,]|$)/.test(
      unquoted,
    )
  );
}

/** Whether a command can run unattended, ends by itself and leaves the project as it is. */
export function isFit(command: string): boolean {
  const changes = CHANGES_PROJECT.some((pattern) => pattern.test(command));
  return endsByItself(command) && !changes && !FORMATS.test(withoutLauncher(ownPartOf(command)));
}

/** Whether the text is a command. Where one is `expected`, the program need not be one we know. */
export function isCommand(text: string, expected: boolean): boolean {
  const [program = '', ...rest] = ownPartOf(text.replace(/^\(/, '')).split(' ');
  if (RUNNERS.has(program))
    return rest.length > 0 || !/^(?:npm|npx|pnpm|yarn|bun|node|python3?|bash|sh|go|cargo|test)$/.test(program);
  if (SCRIPT.test(program)) return !NOT_A_SCRIPT.test(program);
  return expected && /^[a-z][a-z0-9_-]*$/.test(program) && !/^(?:none|n|no|not|todo|tbd|cd|manual)$/.test(program);
}
