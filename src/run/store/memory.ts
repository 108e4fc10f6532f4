import { readRecord, writeRecord } from '../../host/records.js';
import { RalphError } from '../../loop/errors.js';
import type { IterationFacts, PhaseRef } from '../../loop/facts.js';
import { runPath } from './paths.js';

/** The task file's text, and for each task id in it a key that survives rewording. */
export interface TrackedTasks {
  text: string | null;
  keys: Record<string, string>;
}

export interface CheckState {
  command: string;
  /** On the last accepted tree. */
  passing: boolean;
  /** Whether work that fails it is rejected. A check that has never passed cannot be asked of an iteration. */
  enforced: boolean;
}

export interface SetAside {
  title: string;
  why: string;
  /** Holds the work, if there was any. */
  ref: string | null;
}

/** What the worker remembers of one phase between iterations. Only one step at a time writes it. */
export interface Memory {
  /** Relative to the project folder. */
  taskFile: string | null;
  progressFile: string | null;
  tasks: TrackedTasks;
  checks: CheckState[];
  /** By task key: what went wrong last time, for the next prompt. */
  feedback: Record<string, string>;
  setAside: Record<string, SetAside>;
  /** The agent's completion signal, where no list of tasks can say that the work is done. */
  signal: 'unneeded' | 'awaited' | 'given';
  /** Accepted passes of a plan loop, and whether the last changed no task. */
  passes: number;
  stable: boolean;
  /** What a person must approve before the next call. */
  gate: { id: string; text: string } | null;
  warnings: string[];
  /** The last iteration folded in, so that none is folded in twice. */
  last: IterationFacts | null;
}

export const BLANK_MEMORY: Memory = {
  taskFile: null,
  progressFile: null,
  tasks: { text: null, keys: {} },
  checks: [],
  feedback: {},
  setAside: {},
  signal: 'unneeded',
  passes: 0,
  stable: false,
  gate: null,
  warnings: [],
  last: null,
};

export const findMemory = (ref: PhaseRef): Memory | null => readRecord(runPath(ref, `${ref.phase}.json`));

export function readMemory(ref: PhaseRef): Memory {
  const memory = findMemory(ref);
  if (!memory) throw new RalphError(`The ${ref.phase} phase of this run has not begun.`);
  return memory;
}

export const writeMemory = (ref: PhaseRef, memory: Memory): Memory =>
  writeRecord(runPath(ref, `${ref.phase}.json`), memory);
