// The turns of a job. A turn that an outage cuts short is taken again from its start, which every step allows.
import { ActivityFailure, ApplicationFailure, patched } from '@temporalio/workflow';
import { messageOf } from '../loop/errors.js';
import type { RunRef } from '../loop/facts.js';
import { backOffMs, type JobRunRef, type JobState, type Look, type PullFacts } from '../loop/job.js';
import { afterAttempt, afterLook, IN_CASE_CI_STARTS, nextMove } from '../loop/next-move.js';
import { endingOf, STOPPED, type Ending } from '../loop/outcomes.js';
import type { LoopStatus } from '../loop/status.js';
import { activitiesNamed as step } from './activities.js';
import type { Display } from './display.js';
import type { Phases } from './phases.js';

/** How the job ends, or what it waits for, or null if the next turn can begin at once. */
type Next = Ending | string | null;

interface Turn {
  status: LoopStatus;
  waitMs: number;
}

function outageIn(error: unknown): { service: string; waitMs: number } | null {
  const cause = error instanceof ActivityFailure ? error.cause : null;
  const isOutage = cause instanceof ApplicationFailure && cause.type === 'ServiceAway';
  return isOutage ? (cause.details?.[0] as { service: string; waitMs: number }) : null;
}

export class JobTurns {
  constructor(
    private readonly ref: RunRef,
    private readonly state: JobState,
    private readonly runs: Phases,
    private readonly display: Display,
  ) {}

  async take(): Promise<Turn> {
    const { state } = this;
    try {
      const next = state.ending ?? (await this.moveOn().catch((error: unknown) => this.endingFor(error)));
      if (next === null) return { status: state.status, waitMs: 0 };
      if (typeof next !== 'string') return { status: await this.close(next), waitMs: 0 };
      await this.report({ state: 'waiting', outcome: null, reason: next });
      return this.waitFor(next);
    } catch (error) {
      const outage = outageIn(error);
      if (!outage) throw error;
      return this.waitFor(`Waiting for ${outage.service} to answer. ${messageOf(error)}`, outage.waitMs);
    }
  }

  private get isStopping(): boolean {
    return this.runs.signals.requests.stop;
  }

  /** An outage is waited out, unless the job is to stop. */
  private endingFor(error: unknown): Ending {
    if (!(error instanceof ActivityFailure) || (outageIn(error) && !this.isStopping)) throw error;
    return outageIn(error) ? STOPPED : endingOf(error);
  }

  private waitFor(reason: string, leastMs = 0): Turn {
    const { rules, status } = this.state;
    const untilDeadlineMs = rules.deadlineMs > Date.now() ? rules.deadlineMs - Date.now() : Infinity;
    const waitMs = Math.max(leastMs, Math.min(backOffMs(rules.pollMs, this.state.idleLooks++), untilDeadlineMs));
    return { status: { ...status, state: 'waiting', reason }, waitMs };
  }

  private async look(): Promise<Look> {
    const look = await step(`Look at the ${this.state.pull ? 'pull request' : 'issue'}`).lookAtJob(this.ref);
    this.state.rules = look.rules;
    return look;
  }

  private async moveOn(): Promise<Next> {
    const { state, ref } = this;
    if (state.errand) return this.doJobRun(state.errand);
    const { ending, rules, pull, isAsking } = await this.look();
    if (ending) return ending;
    if (this.isStopping) return STOPPED;
    if (pull && !rules.follows) return { outcome: 'complete', reason: `Pull request ${state.pull} is open.` };
    if (rules.deadlineMs && Date.now() >= rules.deadlineMs)
      return { outcome: 'limit', reason: 'The time allowed is used up (max-duration).' };
    if (pull) return this.follow(pull);
    if (isAsking) return 'an answer on the issue';
    if (state.errands === 0) await this.tellIssue(() => step('Claim the issue').claimIssue(ref));
    this.begin(await step('Begin work on the issue').beginIssueWork(ref, state.errands + 1));
    return null;
  }

  private begin(jobRun: JobRunRef | null): boolean {
    if (jobRun) Object.assign(this.state, { errand: jobRun, errands: this.state.errands + 1, idleLooks: 0 });
    return jobRun !== null;
  }

  private async doJobRun(jobRun: JobRunRef): Promise<Next> {
    const { state, ref } = this;
    if (!jobRun.hasRun && !this.isStopping) {
      await this.report({ state: 'running', outcome: null, reason: null });
      await this.runs.run(jobRun);
      jobRun.hasRun = true;
    }
    const end = await step("Take in the run's result").takeInErrand(ref);
    if (!end) return this.isStopping ? STOPPED : { outcome: 'failed', reason: 'A run could not be started.' };
    state.status = end.status;
    this.display.show(state.status);
    const ending =
      jobRun.kind === 'own' ? await this.afterOwnRun(end.ending) : await this.afterJobRun(jobRun, end.ending);
    if (ending) return ending;
    Object.assign(state, { errand: null, idleLooks: 0 });
    // CI takes a while, so the request is not looked at right after a push.
    return state.pull && state.rules.follows && !this.isStopping ? 'CI' : null;
  }

  /** Unfinished work is published too. Only finished work is followed. */
  private async afterOwnRun(ending: Ending): Promise<Ending | null> {
    const isPublished = ending.outcome !== 'failed' && (await this.publish());
    return isPublished && ending.outcome === 'complete' ? null : ending;
  }

  private async afterJobRun({ kind }: JobRunRef, ending: Ending): Promise<Ending | null> {
    const look = await this.look();
    if (look.ending) return look.ending;
    const asks = ending.outcome === 'needs-human' && look.rules.waitsForAnswer && (kind === 'plan' || kind === 'issue');
    if (asks) await step("Keep the agent's question").keepQuestion(this.ref);
    else if (ending.outcome !== 'complete') return ending;
    else if (kind !== 'plan' && look.rules.endsOnBranch)
      return step('Leave the work on its branch').leaveOnBranch(this.ref);
    else if (kind !== 'plan') await this.publish();
    if (kind === 'thread') await step('Reply to the review').replyToReview(this.ref);
    return null;
  }

  private async publish(): Promise<boolean> {
    const { state, ref } = this;
    if (!(await step('Push').pushWork(ref))) return false;
    const { id, url } = await step(`${state.pull ? 'Update' : 'Open'} the pull request`).proposeWork(ref);
    state.status = { ...state.status, pullRequest: url };
    if (state.pull !== id) await this.tellIssue(() => step('Link the issue').linkIssue(ref));
    state.pull = id;
    return true;
  }

  private async follow(pull: PullFacts): Promise<Next> {
    const { state, ref } = this;
    if (state.watch.head !== pull.head) state.idleLooks = 0;
    state.watch = afterLook(state.watch, pull);
    const move = nextMove(pull, state.watch, state.rules);
    // A new reason updates the issue's comment, which an earlier release did not do here.
    if (move.kind === 'wait') return move.why === IN_CASE_CI_STARTS && !patched('in-case-ci-starts') ? 'CI' : move.why;
    if (move.kind === 'give-up') return { outcome: 'needs-human', reason: move.why };
    if (move.kind === 'merge') return this.merge(pull, move.key);
    state.idleLooks = 0;
    if (move.kind === 'rerun') {
      const checks = pull.failed.map(({ id }) => id);
      await step('Run the failed checks again').rerunChecks(ref, pull.head, checks);
      state.watch.rerun = { checks, atLook: state.watch.looks };
      return 'CI';
    }
    if (move.kind === 'catch-up') return this.catchUp(pull, move.key);
    const jobRun =
      move.kind === 'answer'
        ? await step('Give the review to the agent').beginAnswer(ref, state.errands + 1, pull.head)
        : await step("Give CI's failure to the agent").beginRepair(ref, state.errands + 1, pull.head);
    if (!this.begin(jobRun)) return 'the forge to show the newest commit';
    state.watch = afterAttempt(state.watch, move.key);
    return null;
  }

  private async catchUp({ head, base }: PullFacts, key: string): Promise<Next> {
    const { state } = this;
    const { errand: jobRun, wasTried } = await step(`Merge ${base} into the branch`).catchUp(
      this.ref,
      state.errands + 1,
      head,
    );
    if (wasTried) state.watch = afterAttempt(state.watch, key);
    return this.begin(jobRun) ? null : 'CI';
  }

  private async merge(pull: PullFacts, key: string): Promise<Next> {
    const { state } = this;
    const result = await step('Merge').mergePull(this.ref, pull.head);
    const why = 'why' in result ? result.why : undefined;
    if (result.kind !== 'later')
      Object.assign(state, { watch: { ...afterAttempt(state.watch, key), refusal: why }, idleLooks: 0 });
    if (result.kind === 'behind') return this.catchUp(pull, `behind ${pull.head}`);
    return why ? `the merge. ${why}` : 'the merge';
  }

  /** An issue that cannot be told does not end the job. */
  private async tellIssue(tell: () => Promise<void>): Promise<void> {
    const { state } = this;
    if (!state.rules.hasIssue) return;
    await tell().catch((error: unknown) => {
      if (!(error instanceof ActivityFailure) || (outageIn(error) && !this.isStopping)) throw error;
      state.warnings = [...new Set([...state.warnings, `The issue is not up to date. ${messageOf(error)}`])].slice(-5);
    });
  }

  private async report(progress: Pick<LoopStatus, 'state' | 'outcome' | 'reason'>): Promise<void> {
    const { state } = this;
    const reported = JSON.stringify([progress, state.errands, state.pull]);
    if (reported !== state.reported)
      await this.tellIssue(() => step('Update the status comment').reportOnIssue(this.ref, progress));
    state.reported = reported;
  }

  /** A followed job ends `complete` only by a merge. */
  private async close(ending: Ending): Promise<LoopStatus> {
    const { state, ref } = this;
    state.ending = ending;
    if (ending.outcome === 'complete' && state.rules.follows)
      await this.tellIssue(() => step('Finish the issue').finishIssue(ref));
    await this.report({ state: 'ended', ...ending });
    return step('Close the job').closeJob(ref, ending, state.warnings);
  }
}
