// Which tools a project's checks may run, and so which code and which comments they can see.
import { posix } from 'node:path';
import { textIfAny, type ProjectFiles } from '../project-files.js';
import { partsOf } from './parts.js';

/** What these run is not written where we look. */
const HIDES_ITS_WORK =
  /^(?:[$@]|(?:make|just|task|mise|turbo|nx|lerna|bazel|docker|nix|earthly|act|rake|tox|nox|pre-commit|prek|lefthook|hatch|concurrently|composer|npm run)(?: |$))/;
const SCRIPT = /^[\w./-]*(?:\.(?:(?:ba|z)?sh|[cm]?[jt]s|py|rb)|\/[\w-]+)$/;
const MOST_SCRIPTS = 20;

/** Says whether the checks may run a tool that a pattern names. Where they cannot be seen through, they may run any. */
export type MayRun = (tool: RegExp) => boolean;

export function reachOf(commands: string[], project: ProjectFiles): MayRun {
  const [lines, scripts] = [[...commands], new Set<string>()];
  const seen: string[] = [];
  let isOpaque = false;
  // An array's iterator also visits what is pushed on the way.
  for (const line of lines) {
    for (const { folder, command } of partsOf(line, project).filter(({ isAlias }) => !isAlias)) {
      seen.push(command);
      isOpaque ||= HIDES_ITS_WORK.test(command);
      const paths = command.split(' ', 2).flatMap((word) => (SCRIPT.test(word) ? posix.join(folder, word) : []));
      for (const path of paths.filter((each) => !scripts.has(each) && scripts.size < MOST_SCRIPTS)) {
        scripts.add(path);
        const text = /(?:gradle|mvn)w$/.test(path) ? '' : textIfAny(project, path);
        if (/sh$/.test(path) || /^#!.*sh\b/.test(text))
          lines.push(...text.split('\n').filter((each) => !/^\s*#/.test(each)));
        else seen.push(text);
      }
    }
  }
  const text = [...commands, ...seen].join('\n');
  return (tool) => isOpaque || tool.test(text);
}
