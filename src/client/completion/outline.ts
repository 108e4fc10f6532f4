// The catalogue, reduced to what a shell can offer.
import type { Command, Option } from 'commander';
import { PHASE_WORDS } from '../../loop/command-line.js';
import { TABLE, type Key } from '../../settings/table.js';
import { withOptions } from '../options.js';

export interface Flag {
  long: string;
  short: string | undefined;
  help: string;
  /** What follows it: nothing, a path, one of some words, or anything (no words). */
  value: null | 'path' | readonly string[];
}

export interface Node {
  /** The words that lead to it; none for the program itself. */
  path: string[];
  /** Its sub-commands, or the usual values of its first argument. */
  words: [word: string, help: string][];
  takesFile: boolean;
  flags: Flag[];
}

function flagOf(option: Option): Flag {
  const { long = '', short, description: help, flags, required, optional } = option;
  if (!required && !optional) return { long, short, help, value: null };
  if (/\b(path|file)[>\]]$/.test(flags)) return { long, short, help, value: 'path' };
  const key = option.name();
  return { long, short, help, value: (Object.hasOwn(TABLE, key) && TABLE[key as Key].kind.choices) || [] };
}

export function outlineCommands(program: Command, shells: string[]): Node[] {
  const usual: Record<string, string[]> = { phase: PHASE_WORDS, shell: shells };
  const walk = (command: Command, path: string[]): Node[] => {
    const first = command.registeredArguments[0]?.name() ?? '';
    const words: Node['words'] = [
      ...command.commands.map((sub): [string, string] => [sub.name(), sub.description()]),
      ...(usual[first] ?? []).map((word): [string, string] => [word, first]),
    ];
    const flags = command.createHelp().visibleOptions(withOptions(command)).map(flagOf);
    const below = command.commands.flatMap((sub) => walk(sub, [...path, sub.name()]));
    return [{ path, words, takesFile: first === 'file', flags }, ...below];
  };
  return walk(program, []);
}
