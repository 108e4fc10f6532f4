// Finds out what a call really did: what changed, and what it claims.
import { tmpdir } from 'node:os';
import * as z from 'zod/mini';
import { readSlice } from '../../../host/files.js';
import { commitTree, entriesOf, pathsOf, treeWith } from '../../../host/git/trees.js';
import { endedAtMs } from '../../../host/process/call-folder.js';
import { once } from '../../../host/records.js';
import { NeedsPerson } from '../../../loop/errors.js';
import { escapeRegExp } from '../../../loop/format.js';
import type { Task } from '../../../tasks/types.js';
import { wasInterrupted } from '../../agent/call-ending.js';
import { adapterOf } from '../../agent/choice.js';
import { expectationChange, signalsCompletion } from '../../agent/claims.js';
import { CANDIDATE_SUBJECT, moveWork } from '../../git/move-work.js';
import { inQueueTurn } from '../../landing/turn.js';
import { askedBy } from '../../plan/judge-edit.js';
import { findChecks } from '../../plan/project-files.js';
import { FREE_KEY } from '../../plan/built-in-tasks.js';
import { writeTaskText } from '../../plan/task-source.js';
import { tasksByKey, track } from '../../plan/tracking.js';
import { candidateRefOf, CUT_SHORT, interruptionBy, type CallRecord } from '../../store/call-record.js';
import { BLANK_CANDIDATE, hasCode, type CandidateRecord } from '../../store/candidates.js';
import { text } from '../../store/fact-schemas.js';
import { isHalted } from '../../store/halt.js';
import { attemptsAt } from '../../store/phase-state.js';
import type { FrozenWork } from '../../store/work.js';
import { capture, captureSchema } from '../../workspace/capture.js';
import { findOutsideWrites, type CallTrace } from '../../workspace/outside-writes.js';
import { codeChanges } from '../../workspace/take-out.js';
import { hasGit, usersFolderOf, type WorkDir } from '../../workspace/work-dir.js';
import type { CallInFolder } from './call-in-folder.js';
import { takeBackMove } from './moved-plan.js';
import { judgedPlanSchema, judgePlan } from './plan-edit.js';

const SEEN_FILE = 'seen.json';
const seenSchema = z.object({ ...captureSchema.shape, plan: judgedPlanSchema, progressNotes: text });
type Seen = z.infer<typeof seenSchema>;

/** The most of a call's output that is searched for the checkout's path. */
const SEARCHED_BYTES = 8 * 2 ** 20;

async function see(ended: CallInFolder): Promise<Seen> {
  const { iteration, workDir, workplace, before } = ended;
  const call = { dir: iteration.dir, name: iteration.name, endedAtMs: endedAtMs(iteration.dir) };
  const movedTo = (await takeBackMove(ended)) ?? undefined;
  const captured = await capture(workDir, before.base, call);
  const plan = await judgePlan(ended, captured);
  return {
    ...captured,
    plan: { ...plan, edit: { ...plan.edit, movedTo } },
    progressNotes: workplace.progressNotes(before.progressBytes),
  };
}

/** After a person's switch of branch, the folder no longer has what the agent had committed. */
async function wholeWork(
  workDir: WorkDir,
  frozen: FrozenWork,
): Promise<Pick<CandidateRecord, 'base' | 'origin' | 'commit' | 'paths'>> {
  const { base, origin, commit, own, work } = frozen;
  if (!hasGit(workDir) || !own || own.base === base) return { base, origin, commit, paths: work.paths };
  const { tree } = await moveWork(workDir.git, own.tip, { base: origin, commit });
  const changes = await codeChanges(workDir, own.base, tree);
  const code = await treeWith(workDir.git, own.base, entriesOf(changes));
  const whole = await commitTree(workDir.git, code, [own.base], CANDIDATE_SUBJECT);
  return { base: own.base, origin: own.base, commit: whole, paths: pathsOf(changes) };
}

function traceOf(ended: CallInFolder, hasWork: boolean): CallTrace {
  const { run, iteration, call, before } = ended;
  // Output may name the repository's own folder for git, which is inside the checkout.
  const checkout = new RegExp(`${escapeRegExp(usersFolderOf(ended).root)}(?![\\w.-]|/\\.git\\b)`);
  return {
    written: [...call.files.created, ...call.files.edited],
    allowed: [tmpdir(), '/tmp', '/dev', iteration.dir, ...adapterOf(before.spec.agent.name).stateDirs(run.env)],
    namesCheckout:
      before.checkoutFiles && call.toolCalls > 0
        ? checkout.test(readSlice(iteration.path('stdout'), 0, SEARCHED_BYTES))
        : null,
    hasWork,
  };
}

function checksNamedBy({ run, state, workDir }: CallInFolder): Pick<CandidateRecord, 'addedChecks' | 'droppedChecks'> {
  const [found, known] = [findChecks(workDir.dir, run.settings()).commands, state.checks.map(({ command }) => command)];
  return {
    addedChecks: found.filter((command) => !known.includes(command)),
    droppedChecks: known.filter((command) => !found.includes(command)),
  };
}

type Described = Pick<CallRecord, 'candidate' | 'planFault' | 'hold' | 'files' | 'interruption' | 'notes'>;

async function describe(ended: CallInFolder): Promise<Described> {
  const { run, iteration, state, workDir, workplace, before, call } = ended;
  const { key } = iteration.assignment.task;
  const seen = await once(iteration.path(SEEN_FILE), seenSchema, () => see(ended));
  const { plan, created, edited, deleted, surprise, candidate: frozen } = seen;
  const work = await wholeWork(workDir, frozen);
  const outside = await findOutsideWrites(ended, workDir, before.checkoutFiles, traceOf(ended, work.paths.length > 0));
  const taskIn = (text: string | null): Task | undefined =>
    tasksByKey(state.taskFile, track(state.taskFile, before.tasks, text, iteration.name)).get(key);
  const task = taskIn(before.tasks.text) ?? null;
  const touched = created.length + edited.length + deleted.length + frozen.published.length + (frozen.own ? 1 : 0);
  const signalled = key === FREE_KEY && signalsCompletion(call.finalText, run.settings()['completion-phrase']);
  const candidate: CandidateRecord = {
    ...BLANK_CANDIDATE,
    ...work,
    ...checksNamedBy(ended),
    own: frozen.own,
    published: frozen.published,
    withheld: frozen.withheld,
    secrets: [...frozen.secrets, ...(call.hostFindings?.secrets ?? [])],
    shared: pathsOf(frozen.work.shared.filter(({ role }) => !role)),
    newlyIgnored: call.hostFindings?.newlyIgnored ?? seen.newlyIgnored,
    inputs: workplace.isInPlace ? seen.inputs : [],
    // What the call installed stays on its host.
    dependencies: call.host ? null : seen.dependencies,
    task,
    asked: [task, taskIn(plan.edit.left)].flatMap((each) => (each ? askedBy(each) : [])),
    planEdit: plan.edit,
    progressNotes: seen.progressNotes,
    finalText: call.finalText,
    expectationChange: expectationChange(call.finalText) ?? attemptsAt(state, key).expectationChange,
    changed:
      touched > 0 || plan.edit.movedTo !== undefined || (plan.isChanged ?? plan.edit.wanted !== before.tasks.text),
    claimed: signalled || plan.edit.ticked,
    flags: [...plan.flags, ...outside.flags],
  };

  // The ref keeps the commit from git's garbage collection until the iteration ends.
  if (work.commit && hasCode(candidate))
    await workDir.git?.attempt(['update-ref', candidateRefOf(iteration), work.commit]);
  if (workplace.isInPlace) writeTaskText(workDir.dir, state.taskFile, plan.write);
  await workplace.end(seen, iteration.assignment.task);
  const isCutShort = isHalted(run) || (wasInterrupted(ended) && !candidate.claimed);
  return {
    candidate,
    planFault: plan.fault,
    hold: taskIn(plan.edit.wanted)?.hold ?? null,
    files: { created: created.length, edited: edited.length + deleted.length },
    interruption: surprise ? interruptionBy(new NeedsPerson(surprise)) : isCutShort ? CUT_SHORT : null,
    notes: [...(call.hostFindings?.notes ?? []), ...seen.notes, ...outside.notes],
  };
}

/** In the folder that has the branch, no landing may come in between. */
export const describeWork = (ended: CallInFolder): Promise<Described> =>
  ended.workplace.isInPlace ? inQueueTurn(ended.run, () => describe(ended)) : describe(ended);
