// Ways of passing the checks by weakening them. Each may be right, so they are flagged for a person, not refused.
import { basename, join } from 'node:path';
import { readSlice } from '../../host/files.js';
import type { GitWorkspace } from '../../host/workspace/git.js';
import { listSome } from '../../loop/format.js';

const TEST_FILE = /(^|\/)(tests?|__tests__|spec)\/|[._-](test|spec)s?\.\w+$|(^|\/)test[_.-][^/]*$|Tests?\.\w+$/;
const SKIP =
  /\b(it|test|describe|suite)\.(skip|only|todo)\b|\bx(it|test|describe)\(|\bskip: *true|pytest\.(mark\.)?(skip|xfail)|unittest\.skip|\bt\.Skip|#\[ignore\b|@(Disabled|Ignore)\b/g;
const CASE = /\b(it|test)(\.\w+)?\s*\(|\bdef test_|\bfunc Test|#\[(\w+::)?test\]|@Test\b/g;
const CHECK_CONFIG =
  /^((GNU)?makefile|justfile|pytest\.ini|tox\.ini|conftest\.py|tsconfig\.json|\.eslintrc.*|(jest|vitest|eslint|playwright)\.config\..*)$/i;
const MOST_FILES = 50;
const LARGEST_BYTES = 2 ** 20;

const count = (text: string, pattern: RegExp): number => text.match(pattern)?.length ?? 0;

/** Whether a script that was there has changed or gone. A new one weakens nothing. */
function scriptsChanged(before: string, after: string): boolean {
  try {
    const [old = {}, now = {}] = [before, after].map((text) => (JSON.parse(text) as { scripts?: object }).scripts);
    return Object.entries(old).some(([name, line]) => (now as Record<string, unknown>)[name] !== line);
  } catch {
    return true;
  }
}

/** `paths` are the agent's changes since commit `base`. */
export async function findFlags(
  workspace: GitWorkspace,
  base: string | null,
  paths: string[],
  checks: string[],
): Promise<string[]> {
  const words = new Set(checks.flatMap((check) => check.split(/[\s;&|'"=]+/).map((word) => basename(word))));
  const isScript = (path: string): boolean => words.has(basename(path)) || CHECK_CONFIG.test(basename(path));
  const suspects = paths.filter((path) => TEST_FILE.test(path) || isScript(path) || basename(path) === 'package.json');
  const found = {
    'Deleted tests': [] as string[],
    'Skipped tests': [] as string[],
    'Edited check scripts': [] as string[],
  };
  for (const path of suspects.slice(0, MOST_FILES)) {
    const old = base ? await workspace.git.attempt(['cat-file', 'blob', `${base}:${path}`]) : null;
    const [before, after] = [old?.ok ? old.stdout : null, readSlice(join(workspace.root, path), 0, LARGEST_BYTES)];
    if (count(after, SKIP) > count(before ?? '', SKIP)) found['Skipped tests'].push(path);
    if (before === null) continue;
    if (TEST_FILE.test(path) && (after === '' || count(after, CASE) < count(before, CASE))) {
      found['Deleted tests'].push(path);
    } else if (basename(path) === 'package.json' ? scriptsChanged(before, after) : isScript(path)) {
      found['Edited check scripts'].push(path);
    }
  }
  return Object.entries(found).flatMap(([what, files]) => (files.length > 0 ? `${what}: ${listSome(files)}.` : []));
}
