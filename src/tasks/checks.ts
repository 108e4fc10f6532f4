// Finds a project's checks: in what it tells agents, or else in its manifests.
import { posix } from 'node:path';
import { listSome } from '../loop/format.js';
import { withoutContained } from './checks/contained.js';
import { checksAmongCommands, checksIn } from './checks/document.js';
import { inFolder, projectFolders } from './checks/folders.js';
import { kindOf } from './checks/kinds.js';
import { partsOf } from './checks/parts.js';
import { recipeChecks, STACKS } from './checks/stacks/index.js';
import { filesBelow, type ProjectFiles } from './project-files.js';

export { checksIn };

interface Found {
  commands: string[];
  source: string;
}

const DOCUMENTS = ['AGENTS.md', 'PROJECT.md', 'ralph/PROJECT.md', 'CLAUDE.md', '.claude/CLAUDE.md'];
/** Beside tested code in the root, a folder with another name is more likely a binding or a plug-in than a part of it. */
const PART_OF_APP = /^(?:front-?end|back-?end|web(?:-?(?:app|ui))?|client|server|api|ui|src-tauri)$/i;
const RUNS_ANYTHING = /^(?:make|just|task) /;

const runsTests = (command: string): boolean => kindOf(command, 'tests') === 'test' || /gradlew? check$/.test(command);
const hasTests = (found: Found[]): boolean => found.some(({ commands }) => commands.some(runsTests));

const narrowed = (found: Found[], isWanted: (command: string) => boolean): Found[] =>
  found
    .map(({ source, commands }) => ({ source, commands: commands.filter(isWanted) }))
    .filter(({ commands }) => commands.length > 0);

function inDocuments(
  project: ProjectFiles,
  checksOf: typeof checksAmongCommands,
  isEnough: (found: Found[]) => boolean,
): Found[] {
  for (const source of DOCUMENTS) {
    const text = project.read(source);
    const commands = text === null ? [] : checksOf(text, project);
    if (commands.length > 0 && isEnough([{ commands, source }])) return [{ commands, source }];
  }
  return [];
}

/** The checks of each stack in one folder, but for those that `others` run. */
function inManifests(root: ProjectFiles, folder: string, others: Found[] = []): Found[] {
  const project = filesBelow(root, folder);
  const names = project.list('.');
  const run = others.flatMap(({ commands }) => commands.filter(runsTests)).flatMap((command) => partsOf(command, root));
  const found = STACKS.flatMap((stack) => {
    const source = stack.manifestIn(names);
    const isRun = run.some(({ command }) => stack.programs.test(command) || RUNS_ANYTHING.test(command));
    return source && !isRun ? { source, commands: stack.checks(project, root) } : [];
  });
  const recipes = others.length > 0 || hasTests(found) ? [] : recipeChecks(project);
  return (hasTests(recipes) ? recipes : found)
    .filter(({ commands }) => commands.length > 0)
    .map(({ source, commands }) => ({
      source: posix.join(folder, source),
      commands: commands.map((command) => inFolder(folder, command)),
    }));
}

function inAllManifests(project: ProjectFiles): Found[] {
  const [root, folders] = [inManifests(project, '.'), projectFolders(project)];
  if (hasTests(root)) {
    const parts = folders.filter((folder) => PART_OF_APP.test(folder));
    return [...root, ...parts.flatMap((folder) => inManifests(project, folder, root))];
  }
  const below = folders.flatMap((folder) => inManifests(project, folder));
  // The root's own linter and compiler usually see every folder.
  return root.length > 0 ? [...root, ...narrowed(below, runsTests)] : below;
}

/** A list that builds or lints a language and gives no command for its tests takes that from the manifests. */
function withMissingTests(listed: Found[], project: ProjectFiles): Found[] {
  const commands = listed.flatMap((each) => each.commands);
  const tests = commands.filter(runsTests).flatMap((command) => partsOf(command, project));
  const mayRunAny = (command: string): boolean =>
    runsTests(command) && !STACKS.some(({ programs }) => programs.test(command));
  if (commands.some(mayRunAny)) return listed;
  const untested = STACKS.filter(
    ({ programs }) =>
      commands.some((each) => programs.test(each)) && !tests.some(({ command }) => programs.test(command)),
  );
  const isMissing = (command: string): boolean =>
    runsTests(command) && untested.some(({ programs }) => programs.test(command));
  return untested.length > 0 ? [...listed, ...narrowed(inAllManifests(project), isMissing)] : listed;
}

/** A Validation section comes first. A list of commands with no tests in it says less than a manifest. */
const SEARCHES: ((project: ProjectFiles) => Found[])[] = [
  (project) => inDocuments(project, checksIn, () => true),
  (project) => withMissingTests(inDocuments(project, checksAmongCommands, hasTests), project),
  inAllManifests,
  // `make check` may as well look at the machine as at the code.
  recipeChecks,
  (project) => inDocuments(project, checksAmongCommands, () => true),
];

export function discoverChecks(project: ProjectFiles): { commands: string[]; source: string | null } {
  for (const search of SEARCHES) {
    const found = search(project);
    if (found.length === 0) continue;
    const commands = withoutContained(
      found.flatMap((each) => each.commands),
      project,
    );
    return { commands, source: listSome(found.map(({ source }) => source)) };
  }
  return { commands: [], source: null };
}
