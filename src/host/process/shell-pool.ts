// Starts short programs from shells that stay open. On Linux, Node forks its whole memory for each child, which takes
// the worker 7 ms, or three times what a git command does. A shell forks in a fraction of one.
import { spawn, type ChildProcessByStdio } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import type { Socket } from 'node:net';
import type { Readable, Writable } from 'node:stream';
import { shellQuote } from '../../loop/shell-words.js';
import { runDetached, startProgram, type Program, type ProgramEnd, type StartedProgram } from './program.js';

const IDLE_MS = 20_000;
/** Arguments and input travel inside a command line, which bash reads a byte at a time. */
const MOST_BYTES = 2 ** 14;
/** These change from one program to the next. A shell serves all programs whose other variables are its own. */
const PER_PROGRAM = /^(RALPH|GIT)_\w+$/;
const SETSID = '/usr/bin/setsid';
/** A shell adds a signal's number to this. */
const KILLED = 128;

const idle = new Set<Shell>();

function variablesOf({ env }: Program, perProgram: boolean): [string, string][] {
  return Object.entries(env).flatMap(([name, value]) =>
    value !== undefined && PER_PROGRAM.test(name) === perProgram ? [[name, value]] : [],
  );
}

const printfFormat = (bytes: Buffer): string =>
  bytes.toString('latin1').replace(/[^\w ./]/g, (char) => `\\${char.charCodeAt(0).toString(8).padStart(3, '0')}`);

/** A line for a subshell, which becomes the program. */
function lineFor(program: Program): string {
  const { argv, cwd, input } = program;
  const exports = variablesOf(program, true).map(([name, value]) => `export ${name}=${shellQuote(value)}`);
  const steps = [`cd -P ${shellQuote(cwd)}`, ...exports, `exec ${argv.map(shellQuote).join(' ')}`].join(' && ');
  return input?.length ? `printf '${printfFormat(input)}' | { ${steps}; }` : steps;
}

class Shell {
  private readonly child: ChildProcessByStdio<Writable, Readable, null>;
  private readonly mark = randomUUID();
  /** The output of the program that runs, and its last characters. */
  private chunks: Buffer[] = [];
  private tail = '';
  private waiting: { resolve: (end: ProgramEnd) => void; reject: (error: Error) => void } | undefined;
  private idleTimer: NodeJS.Timeout | undefined;

  static for(program: Program): Shell {
    const variables = JSON.stringify(variablesOf(program, false));
    return [...idle].findLast((shell) => shell.variables === variables) ?? new Shell(variables);
  }

  private constructor(private readonly variables: string) {
    const env = Object.fromEntries(JSON.parse(variables) as [string, string][]);
    this.child = spawn('/bin/sh', { cwd: '/', env, detached: true, stdio: ['pipe', 'pipe', 'ignore'] })
      .on('error', (error) => this.waiting?.reject(error))
      .on('exit', () => idle.delete(this))
      .on('close', () => this.waiting?.reject(new Error('The shell that starts short programs was killed.')));
    if (!this.child.pid) return;
    this.child.stdout.on('data', (chunk: Buffer) => this.read(chunk));
    // Bash takes options such as errexit from its environment.
    this.child.stdin.on('error', () => {}).write('set +evx; exec 3>&1\n');
  }

  /** The shell prints the line's output, the mark, the exit code, the error output, and the mark with a full stop. */
  start(line: string): StartedProgram {
    idle.delete(this);
    clearTimeout(this.idleTimer);
    const end = new Promise<ProgramEnd>((resolve, reject) => (this.waiting = { resolve, reject }));
    if (this.child.pid) {
      for (const handle of this.handles()) handle.ref();
      const report = `printf '${this.mark}%s %s${this.mark}.' $? "$said"`;
      this.child.stdin.write(`said=$(exec </dev/null 2>&1 >&3 3>&-; ${line}); ${report}\n`);
    }
    return { group: this.child.pid, end };
  }

  private read(chunk: Buffer): void {
    const last = `${this.mark}.`;
    this.chunks.push(chunk);
    this.tail = (this.tail + chunk.subarray(-last.length).toString('latin1')).slice(-last.length);
    if (this.tail !== last) return;
    this.waiting?.resolve(endIn(Buffer.concat(this.chunks), this.mark));
    [this.chunks, this.tail, this.waiting] = [[], '', undefined];
    // An idle shell does not keep this process alive, and ends with it.
    for (const handle of this.handles()) handle.unref();
    this.idleTimer = setTimeout(() => idle.delete(this) && this.child.stdin.end(), IDLE_MS).unref();
    idle.add(this);
  }

  private handles(): { ref(): unknown; unref(): unknown }[] {
    return [this.child, this.child.stdout as Socket];
  }
}

function endIn(printed: Buffer, mark: string): ProgramEnd {
  const at = printed.indexOf(mark);
  const report = printed.toString('utf8', at + mark.length, printed.length - `${mark}.`.length);
  return { exitCode: parseInt(report), stdout: printed.subarray(0, at), stderr: report.replace(/^\d+ /, '') };
}

const isLarge = ({ argv, input }: Program): boolean => argv.join().length + (input?.length ?? 0) > MOST_BYTES;

export const startFromShell = (program: Program): StartedProgram =>
  isLarge(program) ? startProgram(program) : Shell.for(program).start(lineFor(program));

export async function runDetachedFromShell(program: Program): Promise<number | null> {
  if (isLarge(program) || !existsSync(SETSID)) return runDetached(program);
  const line = lineFor({ ...program, argv: [SETSID, ...program.argv] });
  const { exitCode } = await Shell.for(program).start(`${line} >/dev/null 2>&1`).end;
  return exitCode !== null && exitCode < KILLED ? exitCode : null;
}
