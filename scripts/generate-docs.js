// Writes docs/settings.md and docs/commands.md from the built settings table and catalogue.
// With --check it writes nothing, and fails if either page is out of date.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { format, resolveConfig } from 'prettier';
import { CATALOGUE } from '../dist/client/catalogue.js';
import { NAME } from '../dist/client/options.js';
import { packagePath } from '../dist/host/install.js';
import { GROUPS, KEYS, TABLE, variablesOf } from '../dist/settings/table.js';

const NOTICE = '<!-- Written by scripts/generate-docs.js. Change the source, build, and run that script. -->';

const code = (text) => `\`${text}\``;
const codes = (texts) => texts.map(code).join(', ');
const sentence = (help) => `${help[0].toUpperCase()}${help.slice(1)}.`;
const block = (language, lines) => ['```' + language, ...lines, '```'].join('\n');

function table(head, rows) {
  const line = (cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [head, head.map(() => '---'), ...rows].map(line).join('\n');
}

function settingRow([key, { kind, help, short, live, noVar, noFlag, vars, default: fallback }]) {
  const flag = `${short ? `-${short}, ` : ''}--${key}${kind.placeholder ? ` <${kind.placeholder}>` : ''}`;
  const notes = [
    kind.repeatable && 'repeatable',
    live && 'live',
    noFlag && `no option; variable ${codes(variablesOf(key))}`,
    noVar && (vars ? `variable ${codes(vars)}` : 'no variable'),
  ].filter(Boolean);
  const shown = fallback === undefined || typeof fallback === 'object' ? '' : code(fallback);
  return [code(noFlag ? key : flag), shown, notes.length > 0 ? `${help} (${notes.join(', ')})` : help];
}

function olderNamesRow(key) {
  const { flags = [], vars = [], keys = [] } = TABLE[key];
  const variables = vars.map((name) => (name.startsWith('!') ? `${code(name.slice(1))} (opposite)` : code(name)));
  return [code(key), codes(flags.map((flag) => `--${flag}`)), variables.join(', '), codes(keys)];
}

const settingsPage = () => `# Settings

${NOTICE}

Each setting has an option, a key in ralph.toml and a variable: \`--max-cost 5\`, \`max-cost = 5\` and
\`${variablesOf('max-cost')[0]}=5\` say the same. \`${NAME} config\` shows each value with its source, and masks secrets.

\`\`\`toml
agent = "claude"
validate = ["npm run lint", "npm test"]
max-cost = 20
max-duration = "8h"

[prompt-overrides.plan]
model = "opus"

[env]
CI = "1"
\`\`\`

## Precedence

The first of these that gives a value wins:

1. An option.
2. A variable. A setting's own name wins over its [older names](#older-names), and an empty variable counts as unset.
3. A \`RALPH_*\` key in the project's \`.env\`. The other keys there are neither read nor passed on.
4. For \`agent\`, \`model\` and \`agent-mode\` only: the prompt file's YAML front matter, then \`[prompt-overrides.NAME]\`,
   where NAME is \`specs\`, \`plan\`, \`build\` or a named prompt.
5. \`ralph-local.toml\`, beside the config file. Keep it out of git.
6. The config file: the one named by \`--config\`, else by \`RALPH_CONFIG\`, else \`ralph.toml\` in the current folder.
7. The default.

A list replaces the list below it. \`env\` adds up instead: the shell's environment, then \`[env]\`, then each \`--env\`.
An empty text, such as \`model = ""\`, puts a text setting back to its default.

Settings are read when a run starts. Those marked live can be changed during it with \`${NAME} set KEY=VALUE\`.

## Values

${table(
  ['Kind', 'Written as'],
  [
    ['`<time>`', 'Seconds, or a duration such as `90s`, `10m`, `1h30m` or `2d`'],
    ['`<usd>`', 'Dollars, such as `5` or `0.50`'],
    ['A switch', 'The bare option; elsewhere `true` or `false`, `1` or `0`, `yes` or `no`'],
    ['Repeatable', 'The option once for each value; an array in TOML; one value in a variable'],
    ['`<path>`', 'Absolute, or relative to the project folder'],
  ],
)}

A bad value or an unknown key ends the command with exit code 2. The message names the file and line, and for a key
the nearest valid one.

${Object.entries(GROUPS)
  .map(
    ([group, rows]) =>
      `## ${group}\n\n${table(['Option', 'Default', 'Meaning'], Object.entries(rows).map(settingRow))}`,
  )
  .join('\n\n')}

## Variables that are not settings

${table(
  ['Variable', 'Meaning'],
  [
    ['`RALPH_HOME`', "Folder for all state; by default the platform's state folder"],
    ['`RALPH_TEMPORAL_BIN`', 'The Temporal CLI that the local runtime uses'],
    ['`RALPH_DEBUG`', 'Print the stack of an unexpected error'],
    ['`TEMPORAL_*`', "Temporal's own connection settings, for your own cluster"],
    ['`NO_COLOR`', 'Print no colours'],
  ],
)}

These are read from the environment only, not from \`.env\`.

## Older names

The names that [other runners](migrating.md) use are accepted, and left out of \`--help\`.

${table(
  ['Setting', 'Options', 'Variables', 'TOML keys'],
  KEYS.map(olderNamesRow).filter((row) => row.slice(1).some(Boolean)),
)}
`;

function settingsLine(keys) {
  if (keys.length === KEYS.length) return 'Takes every [setting](settings.md) as an option, and `--config`.';
  return `[Settings](settings.md): ${codes([...keys, 'config'].map((key) => `--${key}`))}.`;
}

function commandSection({ usage, help, phases, options = {}, settings, examples }) {
  const rows = Object.entries(options).map(([flags, meaning]) => [code(flags), meaning]);
  const parts = [
    `### ${code(usage)}`,
    sentence(help),
    phases && table(['Phase', 'Does'], Object.entries(phases)),
    rows.length > 0 && table(['Option', 'Meaning'], rows),
    settings && settingsLine(settings),
    examples &&
      block(
        'sh',
        examples.map((line) => `${NAME} ${line}`),
      ),
  ];
  return parts.filter(Boolean).join('\n\n');
}

const commandsPage = () => `# Commands

${NOTICE}

\`${NAME} COMMAND -h\` shows what most people need of a command, and \`--help\` shows everything.

A command acts on the current folder's loop unless it names one. Results go to stdout and progress to stderr.
A first word that is no command is taken as \`start WORD\`, so \`${NAME} plan\` is \`${NAME} start plan\`.

\`start\` and \`watch\` exit with the loop's outcome:

${table(
  ['Exit', 'Outcome', 'Meaning'],
  [
    ['0', '`complete`', 'Nothing is open and the checks pass; for a plan loop, a readable plan is written'],
    ['1', '`failed`', 'An error; the message names its cause and remedy'],
    ['2', '', 'An unknown option or a bad value; nothing was started'],
    ['3', '`limit`', 'Iterations, money or time are used up'],
    ['4', '`stuck`', 'No progress, or repeated agent failures'],
    ['5', '`needs-human`', 'Every open task is set aside or blocked, or the agent needs a login'],
    ['6', '`stopped`', 'Stopped on request; 130 after Ctrl+C'],
  ],
)}

\`doctor\` exits 1 when it finds a problem, and 0 when it has only warnings.

${Object.entries(CATALOGUE)
  .map(([group, specs]) => [`## ${group}`, ...specs.map(commandSection)].join('\n\n'))
  .join('\n\n')}
`;

const { check } = parseArgs({ options: { check: { type: 'boolean' } } }).values;
for (const [name, page] of Object.entries({ 'docs/settings.md': settingsPage, 'docs/commands.md': commandsPage })) {
  const filepath = packagePath(name);
  const text = await format(page(), { ...(await resolveConfig(filepath)), filepath });
  if (!check) writeFileSync(filepath, text);
  else if (!existsSync(filepath) || readFileSync(filepath, 'utf8') !== text) {
    console.error(`${name} is out of date. Run: npm run build && node scripts/generate-docs.js`);
    process.exitCode = 1;
  }
}
