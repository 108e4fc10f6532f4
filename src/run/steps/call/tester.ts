// `--acceptance`: beside the builder's call, another agent writes scenarios in a worktree that lacks the builder's work.
import { join } from 'node:path';
import * as z from 'zod/mini';
import { scenariosIn } from '../../../agents/scratch-folders.js';
import { makePrivateDir } from '../../../host/files.js';
import { once } from '../../../host/records.js';
import type { Task } from '../../../tasks/types.js';
import { describeFailure, lastWords } from '../../agent/call-ending.js';
import { callAgent } from '../../agent/call.js';
import { scratchOf } from '../../agent/command.js';
import { tipOf } from '../../git/branch-and-index.js';
import { tipWithInputs } from '../../landing/plan-change.js';
import { asksTheSame } from '../../phases/build/starting-point.js';
import { askedBy } from '../../plan/judge-edit.js';
import { tasksByKey } from '../../plan/tracking.js';
import { interruptionSchema } from '../../store/call-record.js';
import { callDirOf, callSpecSchema } from '../../store/calls.js';
import { text, texts } from '../../store/fact-schemas.js';
import { BEFORE_FILE, type Iteration } from '../../store/iteration.js';
import type { PhaseContext } from '../../store/phase-state.js';
import { findSavedCandidate } from '../../store/saved-candidates.js';
import { findScenarios, forgetScenarios, saveScenarios, scenariosIdOf } from '../../store/scenarios.js';
import { supplyFor } from '../../verify/check-commit.js';
import { inCheckWorktree } from '../../verify/check-worktrees.js';
import { readOwnership } from '../../workspace/ownership.js';
import { mainOf } from '../../workspace/work-dir.js';
import { interruptionOf, untrackedFilesOf, waitForQuota } from '../second-agent.js';
import { readScenarioFiles, removeScenarioFiles } from './scenario-files.js';
import { taskForTester, testerSpec } from './tester-spec.js';

const WHAT = "tester's call";

const briefSchema = z.object({
  spec: callSpecSchema,
  commit: text,
  extra: z.optional(z.object({ root: text, paths: texts })),
  scenarios: z.object({ id: text, title: text, asked: texts, told: text }),
});
type TesterBrief = z.infer<typeof briefSchema>;

const testedSchema = z.object({ interruption: z.nullable(interruptionSchema), notes: texts });
export type Tested = z.infer<typeof testedSchema>;

/** Scenarios stand while their task asks the same. Notes that its builder has added change nothing. */
function hasScenarios(context: PhaseContext, key: string, task: Task): boolean {
  const { loop } = context.run.ref;
  const written = findScenarios(loop, task);
  if (!written) return false;
  const built = findSavedCandidate(loop, key)?.record.asked ?? [];
  const asked = built.some((each) => written.asked.includes(each)) ? [...written.asked, ...built] : written.asked;
  const stands = asksTheSame(context.state, { asked }, task);
  if (stands) saveScenarios(loop, { ...written, asked: [...new Set(asked)] });
  else forgetScenarios(loop, written);
  return stands;
}

/** Fixed before the builder begins, so that none of its files can get in. Null where no tester is needed. */
export function briefTester(context: PhaseContext, iteration: Iteration): Promise<TesterBrief | null> {
  const { run, state } = context;
  const {
    task: { key },
    lane,
  } = iteration.assignment;
  const task = run.settings().acceptance && run.phase === 'build' && tasksByKey(state.taskFile, state.tasks).get(key);
  if (!task || task.testsFirst) return Promise.resolve(null);
  return once(join(callDirOf(iteration.dir, 'test'), BEFORE_FILE), z.nullable(briefSchema), async () => {
    if (hasScenarios(context, key, task)) return null;
    const main = mainOf(context);
    const tip = await tipOf(main);
    const told = taskForTester(context, task)
      .flatMap(([, section]) => section || [])
      .join('\n');
    return {
      spec: testerSpec(context, iteration, task),
      commit: lane !== null && tip ? tip : await tipWithInputs(context, tip),
      extra: await untrackedFilesOf(main, { paths: readOwnership(main).unlanded.paths, shared: [] }),
      scenarios: { id: scenariosIdOf(task), title: task.title, asked: [askedBy(task)], told },
    };
  });
}

async function call(context: PhaseContext, iteration: Iteration, dir: string, brief: TesterBrief): Promise<Tested> {
  const { run } = context;
  const { spec, commit, extra, scenarios } = brief;
  const waiting = waitForQuota(run, spec.agent, dir, WHAT);
  if (waiting) return { interruption: waiting, notes: [] };
  const folder = makePrivateDir(scenariosIn(scratchOf(dir)));
  const supply = await supplyFor(context, { dependencies: null });
  const job = { logDir: join(dir, 'worktree'), commit, purpose: 'review' as const, supply, extra };
  const { result } = await inCheckWorktree(context, job, (worktree) =>
    callAgent(context, worktree.folder, iteration.assignment, dir, spec),
  );
  const [interruption, failure] = [interruptionOf(run, result, WHAT), describeFailure(result)];
  if (interruption) return { interruption, notes: [] };
  const { notes, ...written } = readScenarioFiles(folder);
  // A tester that found nothing to try is not asked again, but one that failed is.
  if (written.names.length > 0 || !failure)
    saveScenarios(run.ref.loop, { ...scenarios, ...written, wasSentBack: false, kept: [], commit: null });
  const none = `The tester wrote no scenario. ${failure ?? lastWords(result)}`.trim();
  return { interruption: null, notes: written.names.length + notes.length > 0 ? notes : [none] };
}

export async function callTester(
  context: PhaseContext,
  iteration: Iteration,
  brief: TesterBrief | null,
): Promise<Tested> {
  if (!brief) return { interruption: null, notes: [] };
  const dir = callDirOf(iteration.dir, 'test');
  const tested = await once(join(dir, 'tested.json'), testedSchema, () => call(context, iteration, dir, brief));
  removeScenarioFiles(scenariosIn(scratchOf(dir)));
  return tested;
}
