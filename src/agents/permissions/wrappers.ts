// Commands that run other commands.

/** Each with those of its options that take a value. */
const WRAPPERS = new Map([
  ['env', /^-[uC]$/],
  ['time', /^-[fo]$/],
  ['timeout', /^-[ks]$/],
  ['nice', /^-n$/],
  ['nohup', /^$/],
  ['command', /^$/],
  ['exec', /^-a$/],
  ['stdbuf', /^-[ioe]$/],
  ['xargs', /^-[IJLnPsdEa]$/],
]);

/** These run a program from a package, which may be any program but a forbidden one. */
const PACKAGE_RUNNER =
  /^(?:npx|pnpx|bunx|uvx|corepack|(?:npm|pnpm|yarn|bundle) (?:exec|dlx)|(?:uv|poetry|pdm|pipenv|pipx) run|python -m) /;

/** Stands for the arguments that `xargs` reads from its input. */
export const PIPED = '\0piped';

/** `/usr/bin/python3.12` is `python`. */
export const programName = (word: string): string =>
  word.slice(word.lastIndexOf('/') + 1).replace(/^(python|pip)[\d.]+$/, '$1');

/** The command that `env`, `timeout` and their like run; empty if there is none. */
export function wrappedCommand([program = '', ...args]: string[]): string[] {
  const name = programName(program);
  const takesValue = WRAPPERS.get(name);
  if (!takesValue || (name === 'command' && /^-[vV]$/.test(args[0] ?? ''))) return [];
  const start = args.findIndex((arg, at) => !/^-|^\w+=/.test(arg) && !takesValue.test(args[at - 1] ?? '-'));
  if (start < 0) return [];
  return [...args.slice(name === 'timeout' ? start + 1 : start), ...(name === 'xargs' ? [PIPED] : [])];
}

/** The command that `npx`, `uv run` and their like run; empty if there is none. */
export function packagedCommand([program = '', ...args]: string[]): string[] {
  const runner = PACKAGE_RUNNER.exec(`${programName(program)} ${args[0]} `)?.[0];
  const rest = runner ? args.slice(runner.split(' ').length - 2) : [];
  const start = rest.findIndex((arg) => !arg.startsWith('-'));
  return start < 0 ? [] : [rest[start]?.replace(/(?!^)@.*/, '') ?? '', ...rest.slice(start + 1)];
}

/** The shell line that `sh -c` or `eval` runs. */
export function inlineScript([program = '', ...args]: string[]): string | undefined {
  if (program === 'eval') return args.join(' ');
  const flag = /^(ba|z|da)?sh$/.test(programName(program)) ? args.findIndex((arg) => /^-[a-z]*c[a-z]*$/.test(arg)) : -1;
  return flag < 0 ? undefined : args[flag + 1];
}

/** The folders that `find` searches. */
function searchedFolders(args: string[]): string[] {
  const rest = args.filter((arg) => !/^-[HLP]$/.test(arg));
  const end = rest.findIndex((arg) => /^[-(!]/.test(arg));
  const folders = end < 0 ? rest : rest.slice(0, end);
  return folders.length > 0 ? folders : ['.'];
}

/** The commands that `find` runs, each on a file in each of its folders. `-delete` counts as `rm`. */
export function commandsOfFind([program = '', ...args]: string[]): string[][] {
  if (programName(program) !== 'find') return [];
  const actions = args.flatMap((arg, at) => {
    if (!/^-(exec|ok)(dir)?$/.test(arg)) return arg === '-delete' ? [['rm', '{}']] : [];
    const end = args.findIndex((word, index) => index > at && (word === ';' || word === '+'));
    return [args.slice(at + 1, end < 0 ? undefined : end)];
  });
  return actions.flatMap((action) =>
    searchedFolders(args).map((folder) => action.map((word) => word.replaceAll('{}', () => `${folder}/found`))),
  );
}
