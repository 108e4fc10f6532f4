import type { Permission } from '../../agents/types.js';
import type { Unlanded } from '../../host/workspace/types.js';
import type { Board, IterationFacts } from '../../loop/facts.js';
import type { CallResult } from '../agent/call.js';
import type { Site } from '../place/site.js';
import type { Section } from '../prompt/brief.js';
import type { Tree } from '../place/tree.js';
import type { Run } from '../run.js';
import type { Iteration, Ready } from '../steps/iteration.js';
import type { Gate, Memory } from '../store/memory.js';

/** A phase as it stands. */
export interface Scene {
  run: Run;
  site: Site;
  memory: Memory;
}

/** What a prompt says beyond its own text. */
export interface Brief {
  sections: Section[];
  /** The task as the agent knows it, for placeholders and variables. */
  task: { id: string; title: string };
  /** The most that the agent may do; null leaves it to the settings. */
  permission: Permission | null;
}

/** An iteration whose agent call has ended. */
export interface Called extends Scene {
  iteration: Iteration;
  ready: Ready;
  call: CallResult;
}

export interface Conclusion extends Pick<IterationFacts, 'verdict' | 'summary' | 'changed'> {
  memory: Memory;
  facts?: Partial<Pick<IterationFacts, 'verified' | 'notes' | 'commit' | 'attempt' | 'needsHuman' | 'reviewTrouble'>>;
  files?: { created: number; edited: number };
  /** The agent's work that now waits in the tree. */
  unlanded?: Unlanded;
  checks?: { command: string; passed: boolean; durationMs: number }[];
  /** Holds work that was not accepted. */
  ref?: string | null;
}

/** What sets one phase apart from the others. The loop and its steps are the same for all. */
export interface Mode {
  /** Reads the project and changes nothing. Throws if the phase cannot run. */
  read(run: Run, site: Site): Memory;
  /** Work before the first iteration. */
  open?(scene: Scene): Promise<Memory>;
  /** Takes in what a person has changed or approved between iterations. */
  refresh?(scene: Scene): Memory;
  board(scene: Scene): Board;
  /** What waits for approval, where the memory's own gate is not it. */
  gate?(scene: Scene): Gate | null;
  /** Whether work that is not accepted stays in the tree for the next iteration. */
  keepsWork: boolean;
  /** Readies the checkout for a call on the task `key`. */
  makeWay?(scene: Scene, tree: Tree, key: string): Promise<Memory>;
  brief(scene: Scene, key: string, unlanded: Unlanded): Brief;
  /** The slow part of judging, which lanes do side by side. */
  validate(called: Called): Promise<unknown>;
  review?(called: Called): Promise<unknown>;
  /** Accepts or rejects. One iteration of a run concludes at a time, and a crash repeats it. */
  conclude(called: Called): Promise<Conclusion>;
  /** After a task's work was taken out of the checkout. `dir` is for logs. */
  afterSetAside?(scene: Scene, dir: string): Promise<Memory>;
  close?(scene: Scene): Memory;
}
