// How a denial is written in a call's report, and the flags that lift it.
import { shellQuote } from '../../loop/shell-words.js';
import type { Permission } from '../types.js';
import { objectionsTo, type Objection } from './judge.js';
import { parseShell } from './shell.js';

const SANDBOX_NOTE = " # stopped by the agent's sandbox or settings";
const TOOL = /^the \S* tool(?: on (.*))?$/s;

export const deniedTool = (name: string, target: string): string =>
  `the ${name.replace(/\s+/g, '-')} tool${target && ` on ${target}`}`;

/** For a CLI that has a sandbox and no list of commands, so that `--allow-command` would not help. */
export const deniedBySandbox = (command: string): string => command + SANDBOX_NOTE;

/** A report writes the project's folder as `.`, so any absolute path is outside it. */
const PLACES = { cwd: '/\0/project', scratchDir: '/\0/scratch', homeDir: '/\0/home', tempDir: '/tmp' };

const objections = (line: string, permission: Permission, allowedCommands: string[] = []): Objection[] =>
  objectionsTo(line, { ...PLACES, permission, allowedCommands });

/** A program's name, perhaps with subcommands. Anything else might hold a secret. */
const isPlain = (command: string | undefined): command is string => /^[\w./+ -]{1,60}$/.test(command ?? '');

interface Remedy {
  permission?: Permission;
  commands?: string[];
}

function remedyForCommand(line: string, permission: Permission): Remedy {
  const commands = objections(line, 'develop').map(({ liftedBy }) => liftedBy);
  if (!commands.every(isPlain) || objections(line, 'develop', commands).length > 0) return { permission: 'all' };
  const [first, ...others] = parseShell(line);
  const isSimple =
    others.length === 0 &&
    first?.outputs.length === 0 &&
    first.assignments.length === 0 &&
    !/[$`<]|\s["']?(?:[/~]|\.\.)/.test(line);
  if (permission !== 'develop') {
    return permission === 'edit' && isSimple && commands[0] === first.words[0]
      ? { commands }
      : { permission: 'develop', commands };
  }
  if (commands.length > 0) return { commands };
  // The CLI's own rules are narrower than ours, mostly about paths and redirection.
  return isSimple && isPlain(first.words[0]) ? { commands: [first.words[0]] } : { permission: 'all' };
}

function remedyFor(denial: string, permission: Permission): Remedy {
  const tool = TOOL.exec(denial);
  if (tool) return { permission: permission === 'read' && /^(?!\/|\w+:)./.test(tool[1] ?? '') ? 'develop' : 'all' };
  if (!denial.endsWith(SANDBOX_NOTE)) return remedyForCommand(denial, permission);
  // Git's own folder is read-only in the sandbox at every level.
  const usesGit = parseShell(denial).some(({ words }) => words[0] === 'git');
  const fits = permission !== 'develop' && !usesGit && objections(denial, 'develop').length === 0;
  return { permission: fits ? 'develop' : 'all' };
}

/** The flags that allow everything in a report's `denied`, given whole. They name programs and never arguments. */
export function flagsToAllow(denied: string[], permission: Permission): string {
  const remedies = denied.map((denial) => remedyFor(denial, permission === 'all' ? 'develop' : permission));
  const needs = (level: Permission): boolean => remedies.some((remedy) => remedy.permission === level);
  if (needs('all')) return '--permission all';
  const commands = [...new Set(remedies.flatMap((remedy) => remedy.commands ?? []))];
  return [
    ...(needs('develop') ? ['--permission develop'] : []),
    ...commands.map((command) => `--allow-command ${shellQuote(command)}`),
  ].join(' ');
}
