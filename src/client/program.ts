import { Command } from 'commander';
import { packageVersion } from '../host/package.js';
import { CATALOGUE, type CommandSpec } from './catalogue.js';
import type { Handler, Invocation } from './invocation.js';
import { addSettings, declareLater, NAME, withOptions } from './options.js';
import { examplesText, shortCommandHelp, shortProgramHelp } from './short-help.js';

const EXAMPLES = [
  'demo',
  'start build --max-cost 5',
  'start all "a tool that renames photos by date"',
  'schedule create nightly --at 02:00 --pr',
  'inbox',
];

const SPECS = Object.values(CATALOGUE).flat();

/** A group such as `schedule` shows the first example of each of its commands. */
const examplesOf = ({ usage, examples }: CommandSpec): string[] =>
  examples ?? SPECS.flatMap((each) => (each.usage.startsWith(`${usage} `) && each.examples?.[0]) || []);

type HelpSize = 'short' | 'full';

/** With no arguments at all, a newcomer gets the short one. */
export const helpSizeFor = (args: string[]): HelpSize =>
  args.length === 0 || (args.includes('-h') && !args.includes('--help')) ? 'short' : 'full';

type Run = (handler: Handler, invocation: Invocation) => Promise<void>;

function declare(program: Command, command: Command, { options = {}, settings, load }: CommandSpec, run: Run): void {
  for (const [flags, help] of Object.entries(options)) command.option(flags, help);
  const flags = settings ? addSettings(command, settings) : {};
  command.action(async () => {
    const invocation = { args: command.args, options: command.opts(), flags, dir: process.cwd(), env: process.env };
    const handler = await load?.();
    await run((given) => handler?.(given, program), invocation);
  });
}

function addCommand(program: Command, group: string, spec: CommandSpec, run: Run, size: HelpSize): void {
  const [first = '', second = '', ...rest] = spec.usage.split(' ');
  const parent = /^\w/.test(second) ? program.commands.find((each) => each.name() === first) : undefined;
  const command = parent
    ? parent.command([second, ...rest].join(' '))
    : program.command(spec.usage).helpGroup(`${group}:`);
  command.description(spec.help);
  if (size === 'full') command.addHelpText('after', () => `\n${examplesText(examplesOf(spec))}`);
  else
    command.configureHelp({
      ...program.configureHelp(),
      formatHelp: (_, help) => shortCommandHelp(help, command, spec, examplesOf(spec)),
    });
  if (spec.load) declareLater(command, () => declare(program, command, spec, run));
  else command.hook('preSubcommand', (_, sub) => void withOptions(sub));
}

export function buildProgram(run: Run, size: HelpSize = 'full'): Command {
  const program: Command = new Command(NAME)
    .description('Runs a coding agent task by task, checks its work, and survives any crash.')
    .version(packageVersion())
    .exitOverride()
    .helpOption('-h, --help', '-h shows what most people need, and --help everything')
    .helpCommand(false)
    .enablePositionalOptions()
    .hook('preSubcommand', (_, command) => void withOptions(command))
    .configureHelp({
      subcommandTerm: (command) => [command.name(), command.usage().replace('[options]', '').trim()].join(' '),
      ...(size === 'short' && { formatHelp: (_, help) => shortProgramHelp(help, program, CATALOGUE, EXAMPLES) }),
    });
  if (size === 'full')
    program.addHelpText('after', `\n${examplesText(EXAMPLES)}\n\nRun \`${NAME} COMMAND --help\` for its options.`);
  for (const [group, specs] of Object.entries(CATALOGUE))
    for (const spec of specs) addCommand(program, group, spec, run, size);
  return program;
}

/** How many of `args` are options of `start`, with their values, before the first word. */
function countLeading(program: Command, args: string[]): number {
  const start = args[0]?.startsWith('-') && program.commands.find((command) => command.name() === 'start');
  const options = start ? withOptions(start).options : [];
  for (let count = 0; ;) {
    const arg = args[count] ?? '';
    const option = options.find(({ long, short }) => [long, short].includes(arg.split('=')[0]));
    if (!option) return count;
    count += option.required && !arg.includes('=') ? 2 : 1;
  }
}

async function isPromptInstead(name: string, args: string[]): Promise<boolean> {
  const spec = SPECS.find(({ usage, yieldsToPrompt }) => yieldsToPrompt && usage.split(' ')[0] === name);
  if (!spec) return false;
  return (await import('./prompt-or-command.js')).promptWins(name, args, '--loop <name>' in (spec.options ?? {}));
}

/** The older tools have no `start`: `plan my-feature`, `run build` and `--max 3` all mean it. */
export async function withCommand(program: Command, args: string[]): Promise<string[]> {
  if (/^(-h|--help|-V|--version)$/.test(args[0] ?? '')) return args;
  const skipped = countLeading(program, args);
  const [word, ...rest] = args.slice(skipped);
  const leading = args.slice(0, skipped);
  if (args.length === 0 || word === 'help') return [...rest, '--help'];
  if (word === 'version') return ['--version'];
  if (word === 'run') return ['start', ...leading, ...rest];
  const command = program.commands.find((each) => each.name() === word);
  if (!command || (await isPromptInstead(command.name(), args))) return ['start', ...args];
  const names = [command.name(), ...rest.splice(0, command.commands.length > 0 ? 1 : 0)];
  return [...names, ...leading, ...rest];
}
