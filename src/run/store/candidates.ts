// A candidate is an agent's work as a commit on no branch. Its record has the rest: its task, its plan edit and its
// flags.
import * as z from 'zod/mini';
import type { Task } from '../../tasks/types.js';
import { boolean, carried, maybeText, text, texts } from './fact-schemas.js';
import { frozenWorkSchema } from './work.js';

export const planEditSchema = z.object({
  /** The branch's plan as the call left it, and as it should stand once the work has landed. */
  left: maybeText,
  wanted: maybeText,
  /** `wanted` without the tick. */
  unticked: maybeText,
  ticked: boolean,
  /** Where the call moved the plan to, from the project's folder. */
  movedTo: z.optional(text),
});
/** What a call did to the plan, held back until its work lands. */
export type PlanEdit = z.infer<typeof planEditSchema>;

export const NO_PLAN_EDIT: PlanEdit = { left: null, wanted: null, unticked: null, ticked: false };

export const dependenciesSchema = z.object({
  /** The folder that has them, and the installed packages and env files in it. */
  root: text,
  paths: texts,
  /** By path, a hash of each lock file that they were installed from. */
  locks: z.record(text, text),
});
/** What a worktree needs besides a commit, where no set-up command provides it. */
export type Dependencies = z.infer<typeof dependenciesSchema>;

export const candidateRecordSchema = z.object({
  ...z.pick(frozenWorkSchema, {
    base: true,
    commit: true,
    origin: true,
    own: true,
    published: true,
    withheld: true,
    secrets: true,
  }).shape,
  /** The files that it changes, and new ones that git ignores. */
  paths: texts,
  newlyIgnored: texts,
  /** The user's uncommitted specs and the like, which land with it. */
  inputs: texts,
  dependencies: z.nullable(dependenciesSchema),
  /** The checks that the project's files name with this work and not without it, and the other way round. */
  addedChecks: texts,
  droppedChecks: texts,
  /** The files in it that also hold uncommitted work of the user's. */
  shared: texts,
  /** The task as it was assigned; null for work that no task describes. */
  task: z.nullable(carried<Task>()),
  /** Hashes of what the task asked before and after the call. */
  asked: texts,
  planEdit: planEditSchema,
  /** What the agent wrote into a lane's copy of the progress file. */
  progressNotes: text,
  finalText: text,
  /** The agent's reason for changing what tests expect. */
  expectationChange: maybeText,
  /** Whether the call changed anything, and whether it ticked the task or gave the completion signal. */
  changed: boolean,
  claimed: boolean,
  /** Those that the call earned, before any check. */
  flags: texts,
  isReviewed: boolean,
  /** A person has seen this work and wants it to land as it is. */
  isAccepted: boolean,
});
export type CandidateRecord = z.infer<typeof candidateRecordSchema>;

export const BLANK_CANDIDATE: CandidateRecord = {
  base: null,
  commit: null,
  origin: null,
  own: null,
  published: [],
  withheld: [],
  secrets: [],
  paths: [],
  newlyIgnored: [],
  inputs: [],
  dependencies: null,
  addedChecks: [],
  droppedChecks: [],
  shared: [],
  task: null,
  asked: [],
  planEdit: NO_PLAN_EDIT,
  progressNotes: '',
  finalText: '',
  expectationChange: null,
  changed: false,
  claimed: false,
  flags: [],
  isReviewed: false,
  isAccepted: false,
};

export const hasCode = ({ paths, published }: CandidateRecord): boolean => paths.length + published.length > 0;
