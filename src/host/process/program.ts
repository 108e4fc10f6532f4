// Starts the programs of an iteration. Node's own `spawn` costs half of what execa does.
import { spawn } from 'node:child_process';
import { once } from 'node:events';

export interface Program {
  argv: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  input?: Buffer;
}

export interface ProgramEnd {
  /** Null if it was killed, or was not found. */
  exitCode: number | null;
  stdout: Buffer;
  stderr: string;
}

export interface StartedProgram {
  /** The process group to signal in order to end it. */
  group: number | undefined;
  end: Promise<ProgramEnd>;
}

/** One that is `detached` leads a process group, and does not get the terminal's Ctrl+C. */
export function startProgram({ argv, cwd, env, input }: Program, detached = true): StartedProgram {
  const [name = '', ...args] = argv;
  const child = spawn(name, args, { cwd, env, detached, windowsHide: true });

  async function collect(): Promise<ProgramEnd> {
    const [out, said]: [Buffer[], Buffer[]] = [[], []];
    await once(child, 'spawn');
    child.stdout.on('data', (chunk: Buffer) => out.push(chunk));
    child.stderr.on('data', (chunk: Buffer) => said.push(chunk));
    // A program that fails may not read its input.
    child.stdin.on('error', () => {}).end(input);
    const [exitCode] = (await once(child, 'close')) as [number | null];
    return { exitCode, stdout: Buffer.concat(out), stderr: Buffer.concat(said).toString() };
  }

  const end = collect().catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ENOENT') throw error;
    return { exitCode: null, stdout: Buffer.alloc(0), stderr: `${name}, or the folder ${cwd}, was not found.` };
  });
  return { group: child.pid, end };
}

/** Runs a program in a session of its own, with no input or output. The exit code is null if it was killed. */
export async function runDetached({ argv, cwd, env }: Program): Promise<number | null> {
  const [name = '', ...args] = argv;
  const child = spawn(name, args, { cwd, env, detached: true, stdio: 'ignore', windowsHide: true });
  return ((await once(child, 'exit')) as [number | null])[0];
}
