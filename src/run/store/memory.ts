import { readRecord, writeRecord } from '../../host/records.js';
import { RalphError } from '../../loop/errors.js';
import type { PhaseRef } from '../../loop/facts.js';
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

/** Something that waits for a person's approval. */
export interface Gate {
  id: string;
  text: string;
  /** Files that going on would overwrite, which takes a word of its own. */
  replaces?: string;
}

/** What the worker remembers of one phase between iterations. Only one step at a time writes it. */
export interface Memory {
  /** Relative to the project folder. */
  taskFile: string | null;
  progressFile: string | null;
  tasks: TrackedTasks;
  checks: CheckState[];
  /** The output of those that fail, for a prompt. */
  failures: string;
  /** By task key: what went wrong last time, for the next prompt. */
  feedback: Record<string, string>;
  setAside: Record<string, SetAside>;
  /** Where no list of tasks can say so: the completion signal was given, the plan is stable or the specs are written. */
  finished: boolean;
  /** Accepted passes of a plan loop. */
  passes: number;
  /** What a person must approve before the next call. */
  gate: Gate | null;
  warnings: string[];
}

export const BLANK_MEMORY: Memory = {
  taskFile: null,
  progressFile: null,
  tasks: { text: null, keys: {} },
  checks: [],
  failures: '',
  feedback: {},
  setAside: {},
  finished: false,
  passes: 0,
  gate: null,
  warnings: [],
};

export const findMemory = (ref: PhaseRef): Memory | null => readRecord(runPath(ref, `${ref.phase}.json`));

export function readMemory(ref: PhaseRef): Memory {
  const memory = findMemory(ref);
  if (!memory) throw new RalphError(`The ${ref.phase} phase of this run has not begun.`);
  return memory;
}

export const writeMemory = (ref: PhaseRef, memory: Memory): Memory =>
  writeRecord(runPath(ref, `${ref.phase}.json`), memory);

const MOST_WARNINGS = 30;

export function withWarnings(memory: Memory, warnings: string[]): Memory {
  return { ...memory, warnings: [...new Set([...memory.warnings, ...warnings])].slice(0, MOST_WARNINGS) };
}

/** Sets what the next prompt for a task is told, or with null clears it. */
export function withFeedback(memory: Memory, key: string, text: string | null): Memory {
  const others = Object.entries(memory.feedback).filter(([each]) => each !== key);
  return { ...memory, feedback: Object.fromEntries(text ? [...others, [key, text]] : others) };
}
