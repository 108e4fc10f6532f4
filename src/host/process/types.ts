import type { Program, StartedProgram } from './program.js';

export interface ProcessInfo {
  pid: number;
  parent: number;
  group: number;
  name: string;
  /** In seconds, on the clock of `ProcessHost.now`. */
  startedAt: number;
}

export interface ProcessDetails {
  pid: number;
  commandLine: string;
  /** Null where the system does not say. */
  workingDir: string | null;
}

/** A supervisor or a keeper (the guard) and the command that it runs (the child). Each has its pid in a file. */
export interface Guarded {
  script: 'supervise' | 'keep';
  pidFiles: { guard: string; child: string };
  /** A `NAME=value` that both were started with. */
  marker: string;
}

/** All that differs between systems in starting, knowing and finding processes. */
export interface ProcessHost {
  /** The command line of a guard. */
  guardCommand(script: Guarded['script'], args: string[]): string[];
  /** What to signal in order to end a guard together with its child. */
  withItsChild(guard: number): number;
  /** Starts one of the many short programs of an iteration, in a process group that holds nothing else of worth. */
  startShort(program: Program): StartedProgram;
  /** Runs a guard in a session of its own. The exit code is null if it was killed. */
  runDetached(program: Program): Promise<number | null>;
  /** A command that keeps the machine from sleeping until its input ends. */
  stayAwakeCommand: string[];

  now(): number;
  /** Every live process; zombies are left out. */
  list(): ProcessInfo[];
  detailsOf(pids: number[]): ProcessDetails[];
  /** Tells a process from any other that has had or will have its pid; null when there is none. */
  birthOf: (pid: number) => string | null;
  /** The pid on file, if it is still that process's. */
  find(guarded: Guarded, who: 'guard' | 'child'): number | null;
  /** Takes the lock that is kept in `dir`, and returns what releases it; null while a live process holds it. */
  tryLock(dir: string): (() => void) | null;

  /** Called often while a call runs, for a system that can only know its processes by having seen them. */
  watchTree(dir: string, call: Guarded): void;
  /** Gives a function that lists a call's live processes, with one look at the process table each time. */
  treeOf(dir: string, call: Guarded): () => number[];
}
