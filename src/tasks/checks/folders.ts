// A repository with several projects in it, each of which has its commands run in its own folder.
import { posix } from 'node:path';
import { escapeRegExp } from '../../loop/format.js';
import { shellWord } from '../../loop/shell-words.js';
import { filesBelow, type ProjectFiles } from '../project-files.js';
import { withoutWrappers } from './commands.js';
import { mayHoldOwnCode } from './own-code.js';
import { scriptsIn } from './stacks/node.js';
import { STACKS } from './stacks/index.js';

const NOT_A_PROJECT =
  /^(?:e2e|scripts?|tools?|demos?|playground|website|infra(?:structure)?|fuzz|android|ios|macos|specs?)$/i;
const MOST_FOLDERS = 300;

export const inFolder = (folder: string, command: string): string =>
  folder === '.' ? command : `cd ${shellWord(folder.startsWith('-') ? `./${folder}` : folder)} && ${command}`;

/** The folders with a manifest, one or two levels down. What lies within one of them is that project's business. */
export function projectFolders(project: ProjectFiles): string[] {
  const below = (folder: string): string[] =>
    project
      .list(folder)
      .filter((name) => mayHoldOwnCode(name) && !NOT_A_PROJECT.test(name))
      .map((name) => posix.join(folder, name));
  const isProject = (folder: string): boolean => {
    const names = project.list(folder);
    return STACKS.some((stack) => stack.manifestIn(names));
  };
  const folders = below('.').slice(0, MOST_FOLDERS);
  return folders.flatMap((folder) =>
    isProject(folder) ? folder : below(folder).slice(0, MOST_FOLDERS).filter(isProject),
  );
}

/** Whether a folder has the manifest or the script that a command needs. Null for a command that needs none. */
function canRun(command: string, project: ProjectFiles): boolean | null {
  const [program = '', ...args] = withoutWrappers(command).split(' ');
  if (program.includes('/') && !/^(?:\.\/)?(?:vendor|node_modules|\.?venv)\//.test(program))
    return project.exists(program);
  if (program === 'make')
    return args.includes('-C') ? null : ['Makefile', 'makefile', 'GNUmakefile'].some(project.exists);
  if (
    / (?:--prefix|--cwd|--dir|--directory|--project|-C|--manifest-path|-f|-p)[ =]|\.(?:slnx?|[cf]sproj)\b/.test(command)
  )
    return null;
  const path = args.find((arg) => /^[\w-][\w.-]*\/|\.(?:py|[cm]?js|sh)$/.test(arg) && !/[*{]/.test(arg));
  if (path && project.exists(path)) return true;
  const stack = STACKS.find(({ programs }) => programs.test(program));
  if (!stack) return null;
  const script = /^(?:npm|pnpm|yarn) (?:run )?(?!exec|-)(\S+)/.exec([program, ...args].join(' '))?.[1];
  if (script && (program === 'npm' || args[0] === 'run' || script === 'test'))
    return scriptsIn(project, 'package.json').has(script);
  return stack.manifestIn(project.list('.')) !== undefined;
}

/** The nearest of `context` that names one of the folders decides. A bare word counts unless `needsPath`. */
function namedIn(context: string[], folders: string[], needsPath: boolean): string | undefined {
  const names = (text: string, folder: string): boolean => {
    const [path, name] = [escapeRegExp(folder), escapeRegExp(posix.basename(folder))];
    const asPath = `(?<![\\w./-])(?:\\.?/)?${path}/(?![\\w.*])|\`(?:\\.?/)?${path}\`|\\b(?:cd|from|in|inside) (?:the )?${path}\\b(?![/.]\\w)`;
    return new RegExp(needsPath ? asPath : `${asPath}|(?<![\\w-])${name}(?![\\w-])`, 'i').test(text);
  };
  return context.map((text) => folders.find((folder) => names(text, folder))).find(Boolean);
}

/**
 * A document's command as it runs from the root: where its headings and remarks say, or else where it can. One that
 * can run nowhere stays as it is, since its project may be yet to build.
 */
export function placeCommand(command: string, context: string[], project: ProjectFiles, folders: string[]): string[] {
  const runsInRoot = /^\(?cd /.test(command) ? null : canRun(command, project);
  if (runsInRoot === null) return [command];
  const able = folders.filter((folder) => canRun(command, filesBelow(project, folder)));
  const named = namedIn(context, able, runsInRoot);
  if (named) return [inFolder(named, command)];
  return runsInRoot || able.length === 0 ? [command] : able.map((folder) => inFolder(folder, command));
}
