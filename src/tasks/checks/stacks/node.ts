import { parse } from 'jsonc-parser';
import { textIfAny, type ProjectFiles } from '../../project-files.js';
import { isFit } from '../commands.js';
import { ownFileNames } from '../own-code.js';

const LOCK_FILES = { 'pnpm-lock.yaml': 'pnpm', 'yarn.lock': 'yarn', 'bun.lock': 'bun', 'bun.lockb': 'bun' };
const KINDS = [['typecheck', 'type-check', 'check-types'], ['lint'], ['test', 'test:ci', 'test:run', 'test:unit']];

/** The scripts of a package.json or a composer.json, where one may be a list of lines. */
export function scriptsIn(project: ProjectFiles, file: string): Map<string, string> {
  const { scripts } = (parse(textIfAny(project, file)) ?? {}) as { scripts?: unknown };
  const entries = Object.entries(scripts ?? {}).map(([name, value]) => [name, [value].flat() as unknown[]] as const);
  const written = entries.filter(([, lines]) => lines.every((line) => typeof line === 'string'));
  return new Map(written.map(([name, lines]) => [name, lines.join(' && ')]));
}

function managerIn(project: ProjectFiles): string | undefined {
  return (
    /"packageManager"\s*:\s*"(npm|pnpm|yarn|bun)\b/.exec(textIfAny(project, 'package.json'))?.[1] ??
    Object.entries(LOCK_FILES).find(([file]) => project.exists(file))?.[1] ??
    (project.exists('package-lock.json') ? 'npm' : undefined)
  );
}

/** A package of a workspace has its lock file in the `root`. */
export function nodeChecks(project: ProjectFiles, root: ProjectFiles): string[] {
  const [scripts, manager] = [scriptsIn(project, 'package.json'), managerIn(project) ?? managerIn(root) ?? 'npm'];
  const usable = (name: string): boolean => {
    const script = scripts.get(name)?.trim();
    if (
      !script ||
      script.includes('no test specified') ||
      /^(?:echo [^&|;]*(?:&& exit \d)?|exit \d|true)$/.test(script)
    )
      return false;
    // Vue's template has this script from the start, and it fails while there is no test.
    if (name === 'test:unit' && !ownFileNames(project).some((file) => /\.(?:test|spec)\./.test(file))) return false;
    // Clearing a folder first is the script's own business.
    return isFit(script.replace(/^(?:rm|echo|export) [^&]*&& ?/, ''));
  };
  const names = KINDS.flatMap((kind) => kind.find(usable) ?? []);
  const chosen = names.length > 0 ? names : ['check', 'build'].filter(usable).slice(0, 1);
  // `bun test` is Bun's own runner, not the script.
  return chosen.map((name) => (name === 'test' && manager !== 'bun' ? `${manager} test` : `${manager} run ${name}`));
}
