// Turns a command into what Windows can start, so that each argument arrives as the text that it is.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, win32 } from 'node:path';
import { findProgram } from '../../install.js';
import { windowsProgram } from '../../system.js';

export interface Start {
  file: string;
  args: string[];
  /** Variables to add. */
  env?: Record<string, string>;
  /** cmd.exe has quoting rules of its own, so its arguments are passed on as they are. */
  verbatim?: boolean;
}

/** `exitCode` is what a POSIX shell would end with. */
export class CannotStart extends Error {
  constructor(
    message: string,
    readonly exitCode: 126 | 127,
  ) {
    super(message);
  }
}

/** The most that cmd.exe takes, less its own name and flags. */
const CMD_LINE_CHARS = 8100;
/** Where a line takes its arguments. */
const ARGUMENTS = /"\$@"|\$@/g;
/** The last line of a shim that npm writes for a package's command. */
const NPM_SHIM = /(?<node>"%_prog%"\s+)?"%dp0%\\(?<target>[^"%]+)"\s+%\*\s*$/;

/** Backslashes before a quote are doubled for the program, and quotes are doubled so that cmd.exe stays inside them. */
const quoteForCmd = (text: string): string => `"${text.replace(/(\\+)(?="|$)/g, '$1$1').replaceAll('"', '""')}"`;

/** The words go in a variable, so that a `%` among them cannot pair with one in the line. */
function throughCmd(line: string, words: string[]): Start {
  const quoted = words.map(quoteForCmd).join(' ');
  const remedy = 'Use a command that reads the prompt from stdin, or set RALPH_SHELL to powershell or bash.';
  if (/[\r\n]/.test(quoted))
    throw new CannotStart(`cmd.exe cannot pass on an argument of several lines. ${remedy}`, 126);
  // A batch file that uses `call` expands its arguments once more, and so does Wine.
  if (/%.*%/.test(quoted))
    throw new CannotStart(`cmd.exe may take an argument's text between % signs for a variable. ${remedy}`, 126);
  if (line.length + quoted.length > CMD_LINE_CHARS)
    throw new CannotStart(`cmd.exe takes a command of at most ${CMD_LINE_CHARS} characters. ${remedy}`, 126);
  // cmd.exe would run the first line only, and call that a success.
  const oneLine = line.trim().replace(/\s*\n\s*/g, ' && ');
  const args = ['/d', '/s', '/c', `"${words.length > 0 ? oneLine.replace(ARGUMENTS, '%RALPH_ARGUMENTS%') : oneLine}"`];
  return { file: windowsProgram('cmd.exe'), args, env: { RALPH_ARGUMENTS: quoted }, verbatim: true };
}

function throughPowerShell(file: string, line: string, words: string[]): Start {
  // PowerShell takes typographic quotes for quotes too.
  const quoted = words.map((word) => `'${word.replace(/['\u2018-\u201b]/g, '$&$&')}'`).join(' ');
  const status = 'if (-not $?) { if ($LASTEXITCODE) { exit $LASTEXITCODE } else { exit 1 } }';
  const script = words.length > 0 ? line.replace(ARGUMENTS, () => quoted) : line;
  return { file, args: ['-NoProfile', '-Command', `${script}\n${status}`] };
}

/** cmd.exe is passed over where it would only start Node or a program, since it limits what an argument can hold. */
function throughBatchFile(file: string, args: string[], env: NodeJS.ProcessEnv, cwd: string): Start {
  const text = readFileSync(file, 'utf8');
  const { node, target } = NPM_SHIM.exec(text)?.groups ?? {};
  const path = target && join(dirname(file), ...target.split('\\'));
  if (!path || !existsSync(path)) return throughCmd('"$@"', [file, ...args]);
  if (node && text.includes('_prog=node"'))
    return { file: findProgram('node.exe', env, cwd) ?? process.execPath, args: [path, ...args] };
  return !node && /\.exe$/i.test(path) ? { file: path, args } : throughCmd('"$@"', [file, ...args]);
}

/** `/bin/sh -c LINE [NAME ARGUMENTS…]` stands for the user's shell: cmd.exe, or the one that RALPH_SHELL names. */
export function windowsStart([program = '', ...args]: string[], env: NodeJS.ProcessEnv, cwd: string): Start {
  const find = (name: string): string => {
    const path = findProgram(name, env, cwd);
    if (!path) throw new CannotStart(`${name}: command not found`, 127);
    return path;
  };
  if (program !== '/bin/sh') {
    const file = find(program);
    return /\.(cmd|bat)$/i.test(file) ? throughBatchFile(file, args, env, cwd) : { file, args };
  }
  const [, line = '', zero = 'sh', ...words] = args;
  // A line that takes something as $0 is not the user's. It is one of ours, written for a POSIX shell.
  if (zero !== 'sh')
    throw new CannotStart(
      "This agent's permission develop does not work on Windows. Use --permission edit or all.",
      126,
    );
  const shell = env.RALPH_SHELL || 'cmd';
  const name = win32.parse(shell).name.toLowerCase();
  if (name === 'cmd') return throughCmd(line, words);
  return name === 'powershell' || name === 'pwsh'
    ? throughPowerShell(find(shell), line, words)
    : { file: find(shell), args };
}
