import type { Entry } from '../git/index-file.js';

/** Paths here are relative to the workspace's root: the top of the repository, or the folder itself without git. */
export interface FileState {
  path: string;
  /** Names the content; null for a file that is gone. */
  stamp: string | null;
  /** Size and times, so that an untouched file is not read again. */
  stat: string;
  head: Entry;
  index: Entry;
}

/** What the agent has changed and the runner has not committed. It outlives the run. */
export interface Unlanded {
  paths: string[];
  /** The user's uncommitted files among them, as they were before the agent's edit. */
  shared: FileState[];
}

/** The workspace just before a call. */
export interface Base {
  head: string | null;
  branch: string | null;
  /** Every file that differs from HEAD; without git, every file. */
  files: FileState[];
  /** The user's uncommitted work. A copy of each file is saved. */
  users: FileState[];
  /** What git ignores. It stays the user's even if the agent changes the rules. A folder ends in a slash. */
  hidden?: string[];
}

/** The workspace after a call, with the user's work put right. */
export interface Change {
  head: string | null;
  /** What this call changed, committed or not. */
  created: string[];
  edited: string[];
  deleted: string[];
  /** Everything of the agent's that differs from the base commit, from earlier calls too. */
  unlanded: Unlanded;
  notes: string[];
}

export interface Roles {
  /** The task and progress files: the runner restores and commits them itself. */
  isManaged(path: string): boolean;
  /** Specs and the like: committed with the first accepted iteration, whoever wrote them. */
  isInput(file: FileState): boolean;
  /** Log and STOP files: never committed, and no sign of progress. */
  isIgnored(path: string): boolean;
}

export interface Workspace {
  root: string;
  begin(unlanded: Unlanded): Promise<Base>;
  /** `keepRef` holds the agent's commits if they cannot stay on the branch. */
  settle(base: Base, keepRef: string): Promise<Change>;
  /** When a file last changed, in epoch milliseconds. */
  lastChangeMs(): Promise<number>;
}

export const NOTHING_UNLANDED: Unlanded = { paths: [], shared: [] };
