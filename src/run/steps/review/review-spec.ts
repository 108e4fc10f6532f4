// What the reviewer is asked.
import { join } from 'node:path';
import { describePermission } from '../../../agents/permissions/index.js';
import { readText } from '../../../host/files.js';
import { changesBetween } from '../../../host/git/trees.js';
import { relativePath } from '../../../host/paths.js';
import { listSome } from '../../../loop/format.js';
import { callVariablesOf, placeholdersOf } from '../../agent/call-variables.js';
import { promptSourceOf } from '../../agent/prompt-source.js';
import { bullets, compose, fenced } from '../../agent/prompt-text.js';
import { diffOf } from '../../agent/work-diff.js';
import type { TaskWork } from '../../landing/plan-files.js';
import { taskContextOf, specSections } from '../../phases/build/task-context.js';
import { describeTask } from '../../plan/tracking.js';
import { type CallSpec } from '../../store/calls.js';
import type { CandidateRecord } from '../../store/candidates.js';
import { attemptsAt, type PhaseContext } from '../../store/phase-state.js';
import { appCommandsFor, appSection, onlookersRights } from '../../verify/app/prompt.js';
import { checksFor } from '../../verify/baseline.js';
import { testsIn } from '../../verify/check-result.js';
import { type Verdict } from '../../verify/verify.js';
import { workDirOf, type WorkDir } from '../../workspace/work-dir.js';
import { reviewingAgent } from '../second-agent.js';

const DIFF_CHARS = 200_000;
const JUDGE_THE_REASON =
  'The builder gave this reason for changing what existing tests expect. Pass the change only if the task or its spec ' +
  'calls for it: no person will look at it after you.';

const ABOUT_SURVIVORS =
  'The runner made each of these edits alone, and the new tests still passed. That is a finding only where it shows ' +
  'that something the task asks for has no real test.';
const ABOUT_TEST_ONLY =
  'No other code calls these. That is right for a public interface, or where a later task joins the parts. If this ' +
  'task was to make the product use them, it is not done.';

const listedAfter = (text: string, items: string[]): string | false =>
  items.length > 0 && `${text}\n\n${bullets(items)}`;

async function describeResults({ checked, shown }: Verdict): Promise<string> {
  const lines: string[] = [];
  for (const { command, passed, how, logDir, failingTests } of checked?.results.filter(({ hidden }) => !hidden) ?? []) {
    const failing = failingTests.length > 0 ? ` Failing: ${listSome(failingTests, 10)}` : '';
    const passing = passed ? (await testsIn(logDir)).passing() : [];
    const named = passing.length > 0 ? ` Passing: ${listSome(passing, 10)}` : '';
    lines.push(
      `\`${command}\` ${passed ? `passes.${named}` : `fails (${how}), which the runner does not hold against this change.${failing}`}`,
    );
  }
  return lines.length > 0
    ? `The runner has run these on the change, so you need not:\n\n${bullets(lines)}\n\n${shown.join(' ')}`
    : 'The runner has no check to show you.';
}

/** By their paths from the project. */
async function newFilesIn({ git, root, dir }: WorkDir, { origin, commit }: CandidateRecord): Promise<string[]> {
  const changes = git && commit ? await changesBetween(git, origin, commit) : [];
  return changes.flatMap(({ path, from }) => (from ? [] : relativePath(dir, join(root, path))));
}

/** `folder` holds the work. */
export async function reviewSpec(
  context: PhaseContext,
  work: TaskWork,
  verdict: Verdict,
  folder: WorkDir,
): Promise<CallSpec> {
  const { run, state } = context;
  const { iteration, candidate } = work;
  const { task } = iteration.assignment;
  const agent = reviewingAgent(run, 'review');
  const { permission, mayDo } = onlookersRights(context);
  const checks = checksFor(state, candidate).flatMap(({ command, hidden }) => (hidden ? [] : command));
  const allowedCommands = [...checks, ...appCommandsFor(context, permission)];
  const asked = candidate.task
    ? describeTask(candidate.task)
    : (readText(iteration.path('stdin')) ?? promptSourceOf(run).body);
  const declared = candidate.expectationChange && `${JUDGE_THE_REASON}\n\n${fenced(candidate.expectationChange)}`;
  const handover = agent.promptAsArgument
    ? []
    : await taskContextOf(context, folder, candidate.task, await newFilesIn(folder, candidate));
  const prompt = compose(promptSourceOf(run, 'review').body, [
    ['The task', asked],
    ...specSections(context, candidate.task),
    ['Checks', await describeResults(verdict)],
    appSection(context),
    ['What you may do', mayDo ?? describePermission(permission, allowedCommands)],
    ['What the runner noticed', bullets(verdict.flags)],
    ['Breakages that the new tests did not notice', listedAfter(ABOUT_SURVIVORS, verdict.survivors)],
    ['New functions that only tests use', listedAfter(ABOUT_TEST_ONLY, verdict.testOnly)],
    ['A change to what tests expect', declared],
    ['What an earlier review found', attemptsAt(state, task.key).findings],
    ...handover,
    ['The change', await diffOf(workDirOf(context), candidate, DIFF_CHARS)],
  ]);
  const values = placeholdersOf(context, candidate.task ?? { id: task.key, title: task.title }, iteration.assignment);
  return {
    role: 'review',
    agent,
    rung: null,
    prompt,
    permission,
    allowedCommands,
    variables: { ...callVariablesOf(run, values, 'review'), GIT_REFLOG_ACTION: iteration.label('review') },
    interactive: false,
  };
}
