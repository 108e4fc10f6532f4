import { posix } from 'node:path';
import type { ProjectFiles } from '../project-files.js';
import { mayBeFolder } from './folders.js';
import { reachOf } from './reach.js';
import { STACKS, type Stack } from './stacks/index.js';

const MOST_FOLDERS = 1000;

/** By the number of source files, in the folders nearest to the root. */
function mainStackOf(project: ProjectFiles): Stack | undefined {
  const [folders, counts] = [['.'], new Map<Stack, number>()];
  for (const folder of folders) {
    for (const name of project.list(folder)) {
      const stack = STACKS.find(({ sources }) => sources.test(name));
      if (stack) counts.set(stack, (counts.get(stack) ?? 0) + 1);
      else if (mayBeFolder(name) && folders.length < MOST_FOLDERS) folders.push(posix.join(folder, name));
    }
  }
  return [...counts].sort(([, a], [, b]) => b - a)[0]?.[0];
}

/** The language of most of the project's code, if its checks are plainly all for others. */
export function uncheckedLanguage(commands: string[], project: ProjectFiles): string | null {
  const mayRun = reachOf(commands, project);
  const checked = STACKS.filter(({ programs }) => mayRun(programs));
  const main = checked.length > 0 && checked.length < STACKS.length ? mainStackOf(project) : undefined;
  return main && !checked.includes(main) ? main.language : null;
}
