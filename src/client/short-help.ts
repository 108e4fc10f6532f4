// What `-h` prints: the commands and options that most people need, on one screen. `--help` has everything.
import type { Command, Help } from 'commander';
import type { CommandSpec } from './catalogue.js';
import { NAME } from './options.js';

const MOST_EXAMPLES = 5;

type Row = [term: string, description: string];

export const examplesText = (examples: string[]): string =>
  `Examples:\n${examples.map((line) => `  ${NAME} ${line}`).join('\n')}`;

/** Sections with no rows are left out. */
function sectionsText(help: Help, sections: [title: string, rows: Row[]][]): string[] {
  const width = Math.max(...sections.flatMap(([, rows]) => rows.map(([term]) => term.length)));
  return sections.flatMap(([title, rows]) =>
    rows.length > 0
      ? [`${title}:`, ...rows.map(([term, text]) => help.formatItem(term, width, text, help))].join('\n')
      : [],
  );
}

function page(help: Help, command: Command, parts: string[], more: string): string {
  const about = help.boxWrap(help.commandDescription(command), help.helpWidth ?? 80);
  return `${[`Usage: ${help.commandUsage(command)}\n${about}`, ...parts, more].join('\n\n')}\n`;
}

export function shortProgramHelp(
  help: Help,
  program: Command,
  groups: Record<string, CommandSpec[]>,
  examples: string[],
): string {
  const sections = Object.entries(groups).map(([title, specs]): [string, Row[]] => [
    title,
    specs.flatMap(({ usage, summary }): Row[] => (summary ? [[usage.split(' ')[0] ?? '', summary]] : [])),
  ]);
  const more = `\`${NAME} COMMAND -h\` explains one command, and \`${NAME} --help\`\nlists all ${program.commands.length}.`;
  return page(help, program, [...sectionsText(help, sections), examplesText(examples)], more);
}

/** `examples` are the command's own, or for a group of commands those of its members. */
export function shortCommandHelp(help: Help, command: Command, spec: CommandSpec, examples: string[]): string {
  const all = help.visibleOptions(command).filter(({ long }) => long !== '--help');
  const wanted = spec.commonOptions ?? Object.keys(spec.options ?? {}).map((flags) => /--[\w-]+/.exec(flags)?.[0]);
  const options = wanted.flatMap((name) => all.filter(({ long }) => long === name));
  const sections = sectionsText(help, [
    ['Phases', Object.entries(spec.phases ?? {})],
    ['Commands', command.commands.map((each) => [help.subcommandTerm(each), each.description()])],
    ['Options', options.map(({ flags, description }) => [flags, description])],
  ]);
  const path = command.parent?.parent ? `${command.parent.name()} ${command.name()}` : command.name();
  const more = all.length > options.length ? `\`${NAME} ${path} --help\` lists all ${all.length} options.` : '';
  return `${page(help, command, [...sections, examplesText(examples.slice(0, MOST_EXAMPLES))], more).trimEnd()}\n`;
}
