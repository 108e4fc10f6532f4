// Takes iterations through their steps: in the checkout, or in a lane and then the merge queue.
import { condition, executeChild, ParentClosePolicy, patched, workflowInfo } from '@temporalio/workflow';
import type { Assignment, Called, IterationFacts, Limits, PassedCandidate } from '../loop/facts.js';
import { MergeQueue } from '../loop/merge-queue.js';
import { activitiesNamed, labelOf } from './activities.js';
import { invokeAgent, judge, ralphLane, stepLabel } from './lane.js';
import { laneId, WORKFLOW_TASK_TIMEOUT_MS } from './messages.js';

interface LoopHooks {
  limits(): Limits;
  /** The call has ended, and its lane is free. */
  onCalled(assignment: Assignment, host?: string): void;
  /** The work has passed its checks, and waits to land. */
  onQueued(assignment: Assignment): void;
  /** Runs the last step in its turn, and folds its facts in. */
  land(assignment: Assignment, candidate: PassedCandidate): Promise<IterationFacts>;
}

export class Iterations {
  private readonly queue = new MergeQueue();

  constructor(private readonly loop: LoopHooks) {}

  /** One that is `resumed` began before a continue-as-new. Its activities join the work that is under way. */
  async run(assignment: Assignment, resumed: boolean): Promise<void> {
    const { review } = this.loop.limits();
    if (assignment.lane === null) {
      const { candidate } = await invokeAgent(assignment);
      await judge(assignment, candidate, review);
      await this.loop.land(assignment, candidate);
    } else if (!patched('speculative-queue')) {
      await this.inLane(assignment, [assignment, review]);
      await this.loop.land(assignment, undefined);
    } else {
      const { wentWell, candidate, host } = await (resumed
        ? invokeAgent(assignment)
        : this.inLane(assignment, [assignment, review, true]));
      if (wentWell) this.loop.onCalled(assignment, host);
      const { passed, hasQuickChecks } = await judge(assignment, candidate, review);
      await (passed ? this.waitToLand(assignment, candidate, hasQuickChecks) : this.loop.land(assignment, candidate));
    }
  }

  private inLane(assignment: Assignment, args: Parameters<typeof ralphLane>): Promise<Partial<Called>> {
    return executeChild(ralphLane, {
      args,
      workflowId: laneId(workflowInfo().workflowId, assignment.seq),
      staticSummary: labelOf(stepLabel(`Lane ${(assignment.lane ?? 0) + 1}`, assignment)),
      workflowTaskTimeout: WORKFLOW_TASK_TIMEOUT_MS,
      // It outlives a continue-as-new. The worker ends the calls of a loop that is gone.
      parentClosePolicy: ParentClosePolicy.ABANDON,
    });
  }

  /** While it waits, the work is checked on top of what is ahead of it, again whenever some of that fails. */
  private async waitToLand(assignment: Assignment, candidate: PassedCandidate, hasQuickChecks: boolean): Promise<void> {
    const { seq } = assignment;
    const slots = (): number => this.loop.limits().checkSlots ?? 1;
    const next = (): ReturnType<MergeQueue['next']> => this.queue.next(seq, hasQuickChecks ? 0 : slots());
    let landed = false;
    this.queue.join(seq);
    this.loop.onQueued(assignment);
    try {
      for (let step = next(); step.kind !== 'land'; step = next()) {
        if (step.kind === 'wait') await condition(() => next().kind !== 'wait');
        else {
          const { passed } = await activitiesNamed(stepLabel('Check in the queue', assignment)).checkAhead(
            assignment,
            step.ahead,
            candidate,
          );
          this.queue.noteCheck(seq, step.without, passed);
        }
      }
      landed = (await this.loop.land(assignment, candidate)).verdict === 'done';
    } finally {
      this.queue.leave(seq, landed, slots());
    }
  }
}
