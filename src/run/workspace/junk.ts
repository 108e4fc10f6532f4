// What the runner never commits, whatever .gitignore lacks.
import { basename, join } from 'node:path';
import { statEntry } from '../../host/entries.js';

const DEPENDENCY_FOLDER =
  /^(?:.*?\/)??(?:node_modules|bower_components|\.?venv|site-packages|\.tox|\.gradle|Pods|vendor\/bundle|target\/(?:debug|release)|__pycache__|\.(?:pytest|mypy|ruff)_cache)\//;
const FIXTURES = /(^|\/)(__)?(fixtures?|testdata)(__)?\//;
const BUILD_OUTPUT =
  /(^|\/)(target|dist|build|out|coverage|htmlcov|tmp|\.(cache|next|nuxt|turbo|nyc_output|svelte-kit)|[^/]*\.egg-info)\/|\.(py[co]|o|class|log|tsbuildinfo|sw[op]|pid|lock|sock|tmp)$|(^|\/)\.(DS_Store|eslintcache|coverage)$/;
const CACHE = /(^|\/)(__pycache__|\.\w+_cache)\/|\.(py[co]|sw[op]|pid|lock|sock|tmp)$|-(wal|shm|journal)$|\.DS_Store$/;
const ENV_FILE = /^\.env(\.(?!.*(example|sample|template|dist|defaults|schema)$).*)?$|.\.env$/;
const KEY_FILE = /^id_(rsa|dsa|ecdsa|ed25519)$|\.(p12|pfx|jks|keystore)$|^\.(netrc|pgpass)$/;
const LARGEST_MB = 10;

/** The folder of installed packages that holds a path, with its slash. */
export function dependencyFolderOf(path: string): string | null {
  const folder = DEPENDENCY_FOLDER.exec(path)?.[0] ?? null;
  return folder && !FIXTURES.test(folder) ? folder : null;
}

/** Whether a tool makes it again. A folder ends in a slash. */
export const isRebuilt = (path: string): boolean => DEPENDENCY_FOLDER.test(path) || BUILD_OUTPUT.test(path);

/** Whether it comes and goes by itself, so that it is never worth a word. */
export const isCache = (path: string): boolean => CACHE.test(path);

export const isEnvFile = (path: string): boolean => ENV_FILE.test(basename(path));

/** Why a new file must stay out of git, by its name and size; null if it may go in. */
export function whyJunk(root: string, path: string): string | null {
  if (isEnvFile(path) && !FIXTURES.test(path)) return 'an environment file';
  if (KEY_FILE.test(basename(path))) return 'a key';
  return (statEntry(join(root, path))?.size ?? 0) > LARGEST_MB * 2 ** 20 ? `over ${LARGEST_MB} MB` : null;
}
