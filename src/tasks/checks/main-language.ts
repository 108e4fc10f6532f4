import type { ProjectFiles } from '../project-files.js';
import { ownFileNames } from './own-code.js';
import { reachOf } from './reach.js';
import { STACKS, type Stack } from './stacks/index.js';

/** By the number of source files. */
function mainStackOf(project: ProjectFiles): Stack | undefined {
  const names = ownFileNames(project);
  const counts = STACKS.map((stack) => ({ stack, count: names.filter((name) => stack.sources.test(name)).length }));
  return counts.sort((a, b) => b.count - a.count).find(({ count }) => count > 0)?.stack;
}

/** The language of most of the project's code, if its checks are plainly all for others. */
export function uncheckedLanguage(commands: string[], project: ProjectFiles): string | null {
  const mayRun = reachOf(commands, project);
  const checked = STACKS.filter(({ programs }) => mayRun(programs));
  const main = checked.length > 0 && checked.length < STACKS.length ? mainStackOf(project) : undefined;
  return main && !checked.includes(main) ? main.language : null;
}
