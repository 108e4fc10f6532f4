interface DiscoveryContext {
  branch: string | null;
  specsDir: string;
  /** Names of the folders in `specsDir`. */
  specFolders: string[];
  /** The folder of SpecKit's active feature. */
  feature?: string;
  /** Names of the project's own folders. */
  folders?: string[];
  /** The task files of other tools. */
  findOthers?: () => string[];
  exists: (relativePath: string) => boolean;
}

// Each row is one file under the spellings people use, since on macOS and Windows all of them "exist" at once.
const USUAL_FILES = [
  ['IMPLEMENTATION_PLAN.md', 'implementation_plan.md'],
  ['IMPLEMENTATION-PLAN.md', 'implementation-plan.md'],
  ['PLAN.md', 'plan.md'],
  ['ralph/PLAN.md', 'ralph/plan.md'],
  ['ralph/IMPLEMENTATION_PLAN.md'],
  ['.ralph/IMPLEMENTATION_PLAN.md'],
  ['prd.json', 'PRD.json'],
  ['ralph/prd.json'],
  ['.ralph/prd.json'],
  ['scripts/ralph/prd.json'],
  ['plans/prd.json'],
  ['fix_plan.md', 'FIX_PLAN.md'],
  ['@fix_plan.md'],
  ['.ralph/fix_plan.md'],
  ['.ralph/@fix_plan.md'],
  ['ralph/fix_plan.md'],
];

const PAST_WORK = /^(?:archived?|completed|done|old|examples?|templates?|node_modules)$/i;

/** The existing files that could be the task file, as paths relative to the project. */
export function taskFileCandidates(context: DiscoveryContext): string[] {
  const { branch, specsDir, specFolders, feature, folders = [], findOthers, exists } = context;
  const inSpecs = (path: string): string => `${specsDir}/${path}`.replace(/\/+/g, '/').replace(/^\.\//, '');
  const tasksOf = (folder: string): string => inSpecs(`${folder}/tasks.md`);
  const usual = [...USUAL_FILES, [inSpecs('IMPLEMENTATION_PLAN.md')]].flatMap((names) => names.find(exists) ?? []);
  const found = [...new Set([...usual, ...specFolders.toSorted().map(tasksOf).filter(exists)])];
  // A feature with no tasks yet has none: those of another are not its own.
  if (feature !== undefined) {
    const own = `${feature}/tasks.md`;
    return exists(own) && (found.includes(own) || usual.length === 0) ? [own] : usual;
  }
  // Before it noted the active feature, SpecKit went by the branch.
  if (branch !== null) {
    if (exists(tasksOf(branch))) return [tasksOf(branch)];
    const named = foldersOf(branch, specFolders);
    const own = named.map(tasksOf).filter(exists);
    if (named.length > 0) return own.length > 0 ? own : usual;
  }
  if (found.length > 0) return found;
  const elsewhere = folders.flatMap((folder) => (PAST_WORK.test(folder) ? [] : `${folder}/prd.json`)).filter(exists);
  return elsewhere.length > 0 ? elsewhere : (findOthers?.() ?? []);
}

/** SpecKit also matches on the feature's number or timestamp alone, so that 004-fix-typo works on specs/004-search. */
function foldersOf(branch: string, folders: string[]): string[] {
  const name = branch.slice(branch.lastIndexOf('/') + 1).toLowerCase();
  const prefixOf = (text: string): string | undefined => /^(?:\d{8}-\d{6}|\d{3,})(?=-|$)/.exec(text)?.[0];
  const prefix = prefixOf(name);
  const same = folders.filter((folder) => folder.toLowerCase() === name);
  return same.length > 0 || !prefix ? same : folders.filter((folder) => prefixOf(folder) === prefix);
}
