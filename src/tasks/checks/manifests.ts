import { isFit } from './commands.js';

export type Read = (relativePath: string) => string | null;

const LOCK_FILES = { 'pnpm-lock.yaml': 'pnpm', 'yarn.lock': 'yarn', 'bun.lock': 'bun', 'bun.lockb': 'bun' };

/** Each project file with the checks that it implies, in the order they are tried. */
export const MANIFESTS: [file: string, checks: (text: string, read: Read) => string[]][] = [
  ['package.json', nodeChecks],
  ['Cargo.toml', () => ['cargo test']],
  ['go.mod', () => ['go vet ./...', 'go test ./...']],
  ...['pyproject.toml', 'pytest.ini', 'setup.cfg', 'tox.ini', 'requirements-dev.txt', 'requirements.txt'].map(
    (file): (typeof MANIFESTS)[number] => [file, pythonChecks],
  ),
  ['Makefile', makeChecks],
  ['makefile', makeChecks],
  ['GNUmakefile', makeChecks],
];

function nodeChecks(text: string, read: Read): string[] {
  let manifest: { scripts?: Record<string, unknown>; packageManager?: unknown } | null;
  try {
    manifest = JSON.parse(text.replace(/^\uFEFF/, '')) as typeof manifest;
  } catch {
    return [];
  }
  const declared = typeof manifest?.packageManager === 'string' ? manifest.packageManager : '';
  const manager =
    /^(?:npm|pnpm|yarn|bun)\b/.exec(declared)?.[0] ??
    Object.entries(LOCK_FILES).find(([file]) => read(file) !== null)?.[1] ??
    'npm';
  const usable = (name: string): boolean => {
    const script = manifest?.scripts?.[name];
    if (typeof script !== 'string' || script.trim() === '' || script.includes('no test specified')) return false;
    // Clearing a folder first is the script's own business.
    return isFit(script.replace(/^(?:rm|echo|export) [^&]*&& ?/, ''));
  };
  const kinds = [['typecheck', 'type-check', 'check-types'], ['lint'], ['test', 'test:ci', 'test:run']];
  const names = kinds.flatMap((kind) => kind.find(usable) ?? []);
  const chosen = names.length > 0 ? names : ['check', 'build'].filter(usable).slice(0, 1);
  // `bun test` is Bun's own runner, not the script.
  return chosen.map((name) => (name === 'test' && manager !== 'bun' ? `${manager} test` : `${manager} run ${name}`));
}

function pythonChecks(text: string, read: Read): string[] {
  if (!/\bpytest\b/.test(text)) return [];
  if (read('uv.lock') !== null) return ['uv run pytest'];
  return [read('poetry.lock') === null ? 'python3 -m pytest' : 'poetry run pytest'];
}

function makeChecks(text: string): string[] {
  const has = (target: string): boolean => new RegExp(`^\\uFEFF?${target}[ \\t]*:(?!=)`, 'm').test(text);
  return ['lint', has('test') ? 'test' : 'check'].filter(has).map((target) => `make ${target}`);
}
