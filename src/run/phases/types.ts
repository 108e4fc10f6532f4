import * as z from 'zod/mini';
import type { Permission } from '../../agents/types.js';
import { RalphError } from '../../loop/errors.js';
import type { TaskQueue } from '../../loop/facts.js';
import type { Section } from '../agent/prompt-text.js';
import { artifactsSchema } from '../store/artifacts.js';
import type { CallRecord } from '../store/call-record.js';
import type { CallResult } from '../store/calls.js';
import {
  boolean,
  endingSchema,
  evidenceLevel,
  maybeText,
  text,
  texts,
  troubleSchema,
  verdict,
} from '../store/fact-schemas.js';
import type { Iteration } from '../store/iteration.js';
import { loggedCheckSchema } from '../store/iterations.js';
import type { RunLocation } from '../store/location.js';
import { phaseStateSchema, type Approval, type PhaseContext, type PhaseState } from '../store/phase-state.js';
import type { Run } from '../store/run.js';
import type { Work } from '../store/work.js';
import type { Verdict } from '../verify/verify.js';
import type { WorkDir } from '../workspace/work-dir.js';

export const EMPTY_QUEUE: TaskQueue = {
  tasks: { total: 0, done: 0, open: 0, blocked: 0 },
  ready: [],
  concurrent: false,
  held: [],
  failing: [],
  achieved: '',
  goodEnough: false,
  question: null,
  approval: null,
};

/** What a prompt says beyond its own text. */
export interface Brief {
  sections: Section[];
  /** What the agent could look up for itself, at the cost of some turns. */
  handover?: () => Promise<Section[]>;
  /** The task as the agent knows it, for placeholders and variables. */
  task: { id: string; title: string; verify?: string[] };
  /** The most that the agent may do; null leaves it to the settings. */
  permission: Permission | null;
  /** What it is told that it may do, where that is less than its permission allows. */
  mayDo?: string;
}

/** Where a call is made. */
export interface CallPlace {
  workDir: WorkDir;
  /** The work that earlier calls left there. */
  waiting: Work;
}

const optionalFacts = z.object({
  verified: boolean,
  notes: texts,
  commit: maybeText,
  evidence: evidenceLevel,
  attempt: boolean,
  byReview: boolean,
  needsHuman: maybeText,
  reviewTrouble: z.nullable(troubleSchema),
  ending: z.nullable(endingSchema),
  commits: texts,
  checks: z.array(loggedCheckSchema),
  /** Holds work that was not accepted. */
  ref: maybeText,
  taskId: maybeText,
  flags: texts,
  shown: texts,
  artifacts: artifactsSchema,
  hookOutput: maybeText,
});

export const conclusionSchema = z.object({
  verdict,
  summary: text,
  changed: boolean,
  state: phaseStateSchema,
  ...z.partial(optionalFacts).shape,
});
export type Conclusion = z.infer<typeof conclusionSchema>;

/** An iteration whose call step is on record. */
export interface Judged extends PhaseContext {
  iteration: Iteration;
  called: CallRecord;
}

/** How one kind of call is asked for, and what follows from it. */
export interface Judge {
  /** If not, the call may change nothing but the plan, and whatever else it changes is undone. */
  makesCandidates: boolean;
  /** A prompt other than the phase's own. Its call goes to the reviewing agent. */
  promptName?: string;
  brief(context: PhaseContext, key: string, place: CallPlace): Brief | Promise<Brief>;
  /** Accepts or rejects. One iteration of a run concludes at a time, and a crash repeats it. */
  conclude(judged: Judged, verdict: Verdict | null): Promise<Conclusion>;
}

/** A call that makes no candidate is judged by its reply. */
export interface Reply extends Judged {
  call: CallResult;
  notes: string[];
}

export function byReply(conclude: (reply: Reply) => Conclusion | Promise<Conclusion>): Omit<Judge, 'brief'> {
  return {
    makesCandidates: false,
    async conclude(judged) {
      const { call, notes } = judged.called;
      if (!call) throw new RalphError('Refused: this iteration made no call.');
      return conclude({ ...judged, call, notes });
    },
  };
}

export interface Confirmation {
  state: PhaseState;
  /** What keeps the phase from ending `complete`. */
  doubt: string | null;
}

/** What sets one phase apart from the others. The loop and its steps are the same for all. */
export interface PhaseRules {
  /** Whether work that is not accepted stays in the folder for the next iteration. */
  keepsWork: boolean;
  /** Reads the project and changes nothing. Throws if the phase cannot run. */
  read(run: Run, location: RunLocation): PhaseState;
  /** Work before the first iteration. `intro` is what a person should know of it. */
  open?(context: PhaseContext): Promise<{ state: PhaseState; intro: string[] }>;
  /** Takes in what a person has changed or approved between iterations. */
  refresh?(context: PhaseContext): PhaseState | Promise<PhaseState>;
  /** The last look before the phase ends `complete`. */
  confirm?(context: PhaseContext): Promise<Confirmation>;
  queue(context: PhaseContext): TaskQueue;
  /** What waits for approval, where the state's own is not it. */
  approval?(context: PhaseContext): Approval | null;
  judgeOf(key: string): Judge;
  close?(context: PhaseContext): PhaseState;
}
