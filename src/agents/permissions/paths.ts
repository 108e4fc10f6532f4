// Which files a shell command changes, and where they are. Paths are compared as written: links are not followed.
import { posix } from 'node:path';
import { artifactsIn, scenariosIn } from '../scratch-folders.js';
import { programName } from './wrappers.js';

export interface Places {
  /** The project. */
  cwd: string;
  scratchDir: string;
  homeDir: string;
  tempDir: string;
}

export const isBelow = (path: string, folder: string): boolean => folder !== '' && `${path}/`.startsWith(`${folder}/`);

/** What a line knows as it goes: its folder and the variables that it has set. */
export class ShellState {
  /** Null after a `cd` to somewhere unknown. */
  folder: string | null;
  private readonly variables: Map<string, string>;

  constructor(
    private readonly places: Places,
    folder: string,
  ) {
    this.folder = folder;
    this.variables = new Map([
      ['HOME', places.homeDir],
      ['TMPDIR', places.tempDir],
      ['RALPH_ARTIFACTS', artifactsIn(places.scratchDir)],
      ['RALPH_SCENARIOS', scenariosIn(places.scratchDir)],
    ]);
  }

  assign(assignment: string): void {
    const [, name, value = ''] = /^(\w+)=(.*)$/s.exec(assignment) ?? [];
    if (name) this.variables.set(name, this.expand(value).slice(0, 4096));
  }

  /** Fills in what is known. A folder from `mktemp` is the agent's own, like its scratch folder. */
  expand(word: string): string {
    return word
      .replace(/^~(?=\/|$)/, '$HOME')
      .replace(/^\$\(mktemp\b[^()]*\)/, () => `${this.places.scratchDir}/temporary`)
      .replace(/^\$\(git rev-parse --show-toplevel\)/, () => this.places.cwd)
      .replace(/\$\(pwd\)|\$(\w+)|\$\{(\w+)(?::?[-?][^{}]*)?\}/g, (text, bare?: string, braced?: string) => {
        const name = bare ?? braced ?? 'PWD';
        return (name === 'PWD' ? this.folder : this.variables.get(name)) ?? text;
      });
  }

  /** Null for a path that starts with something unknown. */
  resolve(word: string): string | null {
    const path = this.expand(word);
    if (/^[$~]/.test(path)) return null;
    return path.startsWith('/') ? posix.resolve(path) : this.folder && posix.resolve(this.folder, path);
  }

  isOwn(word: string): boolean {
    const path = this.resolve(word);
    return path !== null && (isBelow(path, this.places.cwd) || isBelow(path, this.places.scratchDir));
  }

  /** Not the project itself, nor its history. */
  mayDelete(word: string): boolean {
    const { cwd } = this.places;
    return this.isOwn(word) && ![cwd, `${cwd}/.git`].includes(this.resolve(word) ?? '');
  }

  mayWrite(word: string): boolean {
    const path = this.resolve(word) ?? '';
    const { homeDir, tempDir } = this.places;
    const temporary = [tempDir, '/tmp'].some((folder) => isBelow(path, folder)) && !isBelow(path, homeDir);
    return this.isOwn(word) || temporary || isDevice(word);
  }
}

export const isDevice = (path: string): boolean => /^\/dev\/(null|stdout|stderr|fd\/\d)$/.test(path);

/** `a/{b,c}` is `a/b` and `a/c`. */
function expandBraces(word: string): string[] {
  const [, before, choices, after] = /^([^{]*)\{([^{},]*,[^{}]*)\}([^{]*)$/.exec(word) ?? [];
  return choices?.split(',').map((choice) => `${before}${choice}${after}`) ?? [word];
}

/** The paths that an everyday file command deletes and writes. */
export function changedPaths([program = '', ...args]: string[]): { deleted: string[]; written: string[] } {
  const name = programName(program);
  const operands = args.filter((arg) => arg !== '' && !arg.startsWith('-'));
  const last = operands.slice(-1);
  if (['rm', 'rmdir', 'unlink', 'rimraf'].includes(name))
    return { deleted: operands.flatMap(expandBraces), written: [] };
  if (name === 'mv') return { deleted: operands.slice(0, -1), written: last };
  if (name === 'cp' || name === 'ln') return { deleted: [], written: operands.length > 1 ? last : [] };
  if (['tee', 'touch', 'mkdir', 'truncate', 'chmod'].includes(name)) return { deleted: [], written: operands };
  if (name === 'sed' && args.some((arg) => /^-[a-zA-Z]*i|^--in-place/.test(arg))) {
    const scripts = args.filter((_, at) => args[at - 1] === '-e');
    return {
      deleted: [],
      written: scripts.length > 0 ? operands.filter((arg) => !scripts.includes(arg)) : operands.slice(1),
    };
  }
  if (name === 'git' && args.some((arg) => ['clean', 'reset', 'restore', 'checkout', 'rm'].includes(arg))) {
    return { deleted: [`${args[0] === '-C' ? args[1] : '.'}/files`], written: [] };
  }
  return { deleted: [], written: [] };
}
