// Where a phase stands, as the workflow needs to know it.
import type { LoopInputs } from '../../loop/facts.js';
import { awaitLanding, inRunsTurn } from '../landing/turn.js';
import { PHASE_RULES } from '../phases/registry.js';
import { limitsOf, totalsOf } from '../store/budget.js';
import { isApproved } from '../store/control-requests.js';
import { contextOf, writePhaseState, type Approval, type PhaseContext } from '../store/phase-state.js';
import { quotasOfRun } from '../store/quotas.js';
import type { Run } from '../store/run.js';
import { inTurn } from '../store/turns.js';
import { currentSurprise } from '../workspace/surprise.js';
import { workDirOf } from '../workspace/work-dir.js';

/** What waits for a person's approval now. */
export function openApproval(context: PhaseContext): Approval | null {
  const approval = PHASE_RULES[context.run.phase].approval?.(context) ?? context.state.gate;
  return approval && !isApproved(context.run.ref, approval) ? approval : null;
}

export function inputsOf(context: PhaseContext, confirmed = false): LoopInputs {
  const { run } = context;
  const [rules, approval] = [PHASE_RULES[run.phase], openApproval(context)];
  const unconfirmed = rules.confirm !== undefined && !confirmed;
  const board = { ...rules.queue(context), approval: approval && run.safe(approval.text, 1000), unconfirmed };
  const quota = quotasOfRun(run);
  return { board, limits: limitsOf(run), totals: { ...totalsOf(run), ...(quota.length > 0 && { quota }) } };
}

/** With a person's edits and approvals taken in, unless the folder now shows another branch. */
export async function withEdits(context: PhaseContext): Promise<PhaseContext> {
  if (await currentSurprise(workDirOf(context))) return context;
  return { ...context, state: (await PHASE_RULES[context.run.phase].refresh?.(context)) ?? context.state };
}

/** The same, on record. The caller has the turn. */
export async function refreshed(context: PhaseContext): Promise<PhaseContext> {
  const fresh = await withEdits(context);
  if (fresh.state !== context.state) writePhaseState(context.run.ref, fresh.state);
  return fresh;
}

/** While an agent works in the checkout, the files there are its own, not a person's. */
export function refresh(run: Run, readFiles: boolean): Promise<LoopInputs> {
  return inTurn(run.ref.loop, async () => {
    if (readFiles) await awaitLanding(run);
    return inputsOf(readFiles ? await refreshed(contextOf(run)) : contextOf(run));
  });
}

/** Reads the plan afresh, and has the branch's tip checked unless it has passed from a clean start. */
export function confirm(run: Run): Promise<LoopInputs> {
  return inRunsTurn(run, async () => {
    const context = await refreshed(contextOf(run));
    const { state = context.state, doubt } = (await PHASE_RULES[run.phase].confirm?.(context)) ?? {};
    const inputs = inputsOf(
      { ...context, state: state === context.state ? state : writePhaseState(run.ref, state) },
      true,
    );
    return doubt ? { ...inputs, board: { ...inputs.board, held: [...inputs.board.held, run.safe(doubt)] } } : inputs;
  });
}
