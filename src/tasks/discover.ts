export interface DiscoveryContext {
  branch: string | null;
  specsDir: string;
  /** Names of the folders in `specsDir` that hold a tasks.md. */
  specFolders: string[];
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

/** The existing files that could be the task file, as paths relative to the project. */
export function taskFileCandidates({ branch, specsDir, specFolders, exists }: DiscoveryContext): string[] {
  const inSpecs = (path: string): string => `${specsDir}/${path}`.replace(/\/+/g, '/').replace(/^\.\//, '');
  const tasksOf = (folder: string): string => inSpecs(`${folder}/tasks.md`);
  if (branch !== null) {
    if (exists(tasksOf(branch))) return [tasksOf(branch)];
    const matches = foldersOf(branch, specFolders);
    if (matches.length > 0) return matches.map(tasksOf);
  }
  const usual = [...USUAL_FILES, [inSpecs('IMPLEMENTATION_PLAN.md')]].flatMap((names) => names.find(exists) ?? []);
  return [...new Set([...usual, ...specFolders.toSorted().map(tasksOf)])];
}

/** SpecKit also matches on the feature's number alone, so that 004-fix-typo works on specs/004-search. */
function foldersOf(branch: string, folders: string[]): string[] {
  const name = branch.slice(branch.lastIndexOf('/') + 1).toLowerCase();
  const number = /^\d{3,}-/.exec(name)?.[0];
  const same = folders.filter((folder) => folder.toLowerCase() === name);
  return same.length > 0 || !number ? same : folders.filter((folder) => folder.startsWith(number));
}
