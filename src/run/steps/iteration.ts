import { join } from 'node:path';
import { readRecord } from '../../host/records.js';
import type { Base } from '../../host/workspace/types.js';
import { RalphError } from '../../loop/errors.js';
import type { Assignment } from '../../loop/facts.js';
import type { Ending } from '../../loop/outcomes.js';
import type { CallSpec } from '../agent/command.js';
import { findLane } from '../place/lanes.js';
import { siteOf, type Site } from '../place/site.js';
import { Tree } from '../place/tree.js';
import { Run } from '../run.js';
import { ASSIGNMENT_FILE } from '../store/iterations.js';
import type { Memory, TrackedTasks } from '../store/memory.js';
import { callPath } from '../store/paths.js';

/** How things stood just before the call. */
export interface Ready {
  base: Base;
  tasks: TrackedTasks;
  progressBytes: number;
  spec: CallSpec;
  /** Ids of the guidance in its prompt. */
  guidance: string[];
}

/** Why no call is made. */
export interface Skip {
  why: string;
  ending: Ending | null;
}

/** One pass through invoke, validate and commit. Each step records its result in the folder, and so happens once. */
export class Iteration {
  readonly assignment: Assignment;
  readonly run: Run;
  readonly site: Site;
  readonly dir: string;
  /** Unique in its run, and fit for a ref's name. */
  readonly name: string;

  constructor(given: Assignment) {
    if (![given.seq, given.iteration, given.lane ?? 0].every(Number.isInteger)) {
      throw new RalphError('Refused: that is not a valid iteration.');
    }
    this.run = Run.open(given);
    this.site = siteOf(this.run);
    this.dir = callPath(given);
    this.name = `${given.phase}-${given.seq}`;
    // The first step checks the assignment against the task file, so later steps may not bring another.
    this.assignment = readRecord<Assignment>(this.path(ASSIGNMENT_FILE)) ?? given;
  }

  path(name: string): string {
    return join(this.dir, name);
  }

  tree(memory: Memory): Tree {
    const { lane } = this.assignment;
    const tree = lane === null ? new Tree(this.run, this.site, memory) : findLane(this.run, this.site, memory, lane);
    if (!tree) throw new RalphError(`The worktree of lane ${lane} is gone.`);
    return tree;
  }
}
