// What a loop waits for a person to answer or approve, with all that they need to read first.
import { Git } from '../../host/git/git.js';
import { patchBetween } from '../../host/git/patch.js';
import type { Phase } from '../../loop/facts.js';
import { specsIn, type Spec } from '../../run/phases/specs/proposal.js';
import { openTurn, parseTurns, withoutFiles } from '../../run/phases/specs/transcript.js';
import { taskName, planOf } from '../../run/plan/tracking.js';
import { waitOf, type Wait } from '../../run/report/waiting.js';
import { listIterations } from '../../run/store/iterations.js';
import { findPhaseState } from '../../run/store/phase-state.js';
import { unendedRuns } from '../../run/store/run-record.js';
import type { ProjectInput } from '../catalogue.js';
import type { Context } from '../context.js';

export interface Waiting {
  run: string;
  phase: Phase;
  question: string | null;
  approval: string | null;
  /** The specs that approving would overwrite. */
  replaces: string | null;
  /** The interview so far, and the specs that its last turn proposes. */
  turns: { speaker: 'agent' | 'person'; text: string }[];
  specs: Spec[];
  /** The plan that is to be built. */
  plan: { file: string; text: string; openTasks: string[] } | null;
  /** Under `--step`, what the last iteration changed. */
  patch: string | null;
  version: string;
}

const MAX_PATCH_BYTES = 2 ** 20;

function interviewOf({ context: { run, location }, document, gate }: Wait): Pick<Waiting, 'turns' | 'specs'> {
  const turns = parseTurns(document ?? '').filter(({ text }) => text !== '');
  const specs = gate ? specsIn(openTurn(document ?? '') ?? '', location.dir, run.settings()['specs-dir']) : [];
  return {
    turns: turns.map(({ speaker, text }) => ({
      speaker,
      text: run.redact(speaker === 'agent' ? withoutFiles(text) : text),
    })),
    specs: specs.map((spec) => ({ ...spec, content: run.redact(spec.content) })),
  };
}

async function uncommitted(git: Git): Promise<string> {
  const changed = await git.attempt(['diff', '--no-color', '--no-ext-diff', 'HEAD']);
  const untracked = await git.list(['ls-files', '-z', '--others', '--exclude-standard']);
  return [changed.stdout.slice(0, MAX_PATCH_BYTES), ...untracked.map((path) => `+ new file: ${path}`)].join('\n');
}

/** The last iteration's work, or before the first the plan. */
async function workOf({ context: { run, location, state }, document }: Wait): Promise<Partial<Waiting>> {
  const last = listIterations(run.ref).findLast(({ assignment }) => assignment.phase === run.phase)?.record;
  if (!last) {
    const open = planOf(state.taskFile, document).tasks.filter(({ done }) => !done);
    const text = run.redact(document ?? '');
    return { plan: { file: state.taskFile ?? '', text, openTasks: open.map((task) => run.redact(taskName(task))) } };
  }
  if (!location.repo) return {};
  const [git, { commit }] = [new Git(location.dir, process.env), last.facts];
  const patch = commit
    ? (await patchBetween(git, await git.resolve(`${commit}^`), commit, MAX_PATCH_BYTES)).patch
    : await uncommitted(git);
  return { patch: run.redact(patch) };
}

function isInterviewing(loop: string): boolean {
  const ref = unendedRuns(loop).at(-1);
  return ref !== undefined && findPhaseState({ ...ref, phase: 'specs' })?.finished === false;
}

export async function waiting(
  _context: Context,
  { loop }: ProjectInput<'waiting'>,
): Promise<{ waiting: Waiting | null; isInterviewing: boolean }> {
  const wait = waitOf(loop);
  if (!wait) return { waiting: null, isInterviewing: isInterviewing(loop) };
  const { question, approval, gate, version } = wait;
  const { run, phase } = wait.context.run.ref;
  const common = { run, phase, question, approval, replaces: gate?.replaces ?? null, version };
  const details = phase === 'specs' ? interviewOf(wait) : await workOf(wait);
  return {
    waiting: { ...common, turns: [], specs: [], plan: null, patch: null, ...details },
    isInterviewing: phase === 'specs',
  };
}
