// What a command runs in its turn, as far as the project's files tell: package scripts, make targets and shell scripts.
import { posix } from 'node:path';
import { escapeRegExp } from '../../loop/format.js';
import { filesBelow, textIfAny, type ProjectFiles } from '../project-files.js';
import { withoutLauncher, withoutWrappers } from './commands.js';
import { scriptsIn } from './stacks/node.js';

/** One program with its arguments, in the one spelling that is compared. */
export interface Part {
  folder: string;
  command: string;
  /** Whether it only stands for the parts after it. */
  isAlias: boolean;
}

const MAX_DEPTH = 6;
const MOST_PARTS = 500;

function plainSpelling(command: string): string {
  return withoutLauncher(withoutWrappers(command.replace(/\s+/g, ' ').trim()))
    .replace(/^\.\/(?=(?:gradle|mvn)w)/, '')
    .replace(/^(gradle|mvn)w/, '$1')
    .replace(/^(?:(?:npm|pnpm|yarn)(?: run(?:-script)?)?|bun run|node --run) (?:-s |--silent )?/, 'npm run ');
}

function recipeOf(target: string, project: ProjectFiles): string[] | null {
  const rule = new RegExp(`^${escapeRegExp(target)} *:(?!=)([^#\\n]*).*((?:\\r?\\n\\t.*)*)`, 'm');
  const [, needed, recipe = ''] = rule.exec(textIfAny(project, 'Makefile').replace(/\\\r?\n/g, ' ')) ?? [];
  if (needed === undefined) return null;
  const lines = recipe.split('\n').map((line) => line.trim().replace(/^@/, '').replace('$(MAKE)', 'make'));
  return [...(needed.match(/\S+/g) ?? []).map((name) => `make ${name}`), ...lines];
}

function shellLinesOf(path: string, project: ProjectFiles): string[] | null {
  const text = textIfAny(project, posix.normalize(path));
  if (!/^#!.*\b(?:ba)?sh\b/.test(text)) return null;
  return text
    .replace(/\\\r?\n/g, ' ')
    .split('\n')
    .filter((line) => !line.trim().startsWith('#'));
}

/** The command lines that a command stands for; null if it is no alias. */
function linesOf(command: string, project: ProjectFiles): string[] | null {
  const script = /^(?:(?:ba)?sh |\.\/)(\w[\w./-]*)$/.exec(command)?.[1];
  if (script) return shellLinesOf(script, project);
  const [, tool, rest = ''] =
    /^(npm run|composer(?: run(?:-script)?)?|make|run-[sp]|npm-run-all) (.*)/.exec(command) ?? [];
  const names = rest.split(' ');
  if (tool === 'make') return names.length > 1 ? null : recipeOf(rest, project);
  if (tool?.startsWith('composer')) {
    const line = scriptsIn(project, 'composer.json').get(rest);
    return line === undefined ? null : [line.replace(/@(?=php |composer )/g, '').replace(/(?<!\S)@/g, 'composer ')];
  }
  const scripts = tool ? scriptsIn(project, 'package.json') : new Map<string, string>();
  if (tool === 'npm run')
    return scripts.has(rest) ? ['pre', '', 'post'].flatMap((when) => scripts.get(when + rest) ?? []) : null;
  const isNamed = (script: string): boolean =>
    names.some((name) => (name.endsWith('*') ? script.startsWith(name.replace(/\*+$/, '')) : name === script));
  return tool ? [...scripts.keys()].filter(isNamed).map((script) => `npm run ${script}`) : null;
}

export function partsOf(line: string, project: ProjectFiles): Part[] {
  const parts: Part[] = [];
  function add(text: string, start: string, depth: number): void {
    let folder = start;
    for (const command of text.split(/&&|;/).map(plainSpelling).filter(Boolean)) {
      const entered = /^cd ['"]?([^'"]+)['"]?$/.exec(command)?.[1];
      if (entered) folder = posix.join(folder, entered, '.').replace(/\/$/, '');
      if (entered || parts.length >= MOST_PARTS) continue;
      const lines = depth < MAX_DEPTH ? linesOf(command, filesBelow(project, folder)) : null;
      parts.push({ folder, command, isAlias: lines !== null });
      for (const inner of lines ?? []) add(inner, folder, depth + 1);
    }
  }
  add(line, '.', 0);
  return parts;
}
