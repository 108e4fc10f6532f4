// An editable install, or a search path, that points into the checkout would make a worktree's checks test the checkout.
import { existsSync, realpathSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { execa } from 'execa';
import { findProgram } from '../../host/install.js';
import { isInFolder, relativePath } from '../../host/paths.js';
import { dependencyFolderOf } from './junk.js';

const SEARCH_PATHS = ['PATH', 'PYTHONPATH', 'NODE_PATH', 'RUBYLIB', 'PERL5LIB'];
const PYTHON_PROJECT = ['pyproject.toml', 'setup.py', 'setup.cfg', 'requirements.txt'];
const PYTHON_TIMEOUT_MS = 20_000;

/** Prints the folders that Python imports from: its path, and the source of each editable install. */
const LIST_IMPORT_FOLDERS = `
import sys, os
print(*sys.path, sep="\\n")
for name, module in list(sys.modules.items()):
    if name.startswith("__editable__"):
        print(*map(os.path.dirname, getattr(module, "MAPPING", {}).values()), sep="\\n")
`;

async function pythonFolders(dir: string, env: NodeJS.ProcessEnv, cwd: string): Promise<string[]> {
  if (!PYTHON_PROJECT.some((name) => existsSync(join(dir, name)))) return [];
  const names = ['python3', 'python', ...['.venv', 'venv'].map((venv) => join(dir, venv, 'bin/python'))];
  const folders: string[] = [];
  for (const python of new Set(names.flatMap((name) => findProgram(name, env) ?? []))) {
    const options = { cwd, env, extendEnv: false, reject: false, timeout: PYTHON_TIMEOUT_MS };
    folders.push(...(await execa(python, ['-c', LIST_IMPORT_FOLDERS], options)).stdout.split(/\r?\n/));
  }
  return folders;
}

/** Variables that put the worktree at `root` ahead of the checkout at `usersRoot`, whose project folder is `dir`. */
export async function importPathsFor(
  root: string,
  usersRoot: string,
  dir: string,
  env: NodeJS.ProcessEnv,
): Promise<Record<string, string>> {
  const moved = (folder: string): string[] => {
    const real = existsSync(folder) ? realpathSync(folder) : '';
    const inside = relativePath(usersRoot, real);
    return real && isInFolder(real, usersRoot) && !dependencyFolderOf(`${inside}/`) ? [join(root, inside)] : [];
  };
  const python = await pythonFolders(dir, env, root);
  const entries = SEARCH_PATHS.flatMap((name) => {
    const given = env[name]?.split(delimiter).filter(Boolean) ?? [];
    const absolute = [...given, ...(name === 'PYTHONPATH' ? python : [])].filter((path) => !path.startsWith('.'));
    const first = [...new Set(absolute.flatMap(moved))];
    return first.length > 0 ? [[name, [...first, ...given].join(delimiter)] as const] : [];
  });
  return Object.fromEntries(entries);
}
