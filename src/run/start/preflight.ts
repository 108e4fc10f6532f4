// Everything that can be known to fail is found here, before any money is spent.
import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { readSlice } from '../../host/files.js';
import { Git } from '../../host/git/git.js';
import { pushRemote, unfinishedOperation, type Repository } from '../../host/git/repository.js';
import { relativePath } from '../../host/paths.js';
import { requireSandbox } from '../../host/process/sandbox.js';
import { shellFinds } from '../../host/shell.js';
import { MOST_APP_PATHS } from '../../loop/app-path.js';
import { commandLine } from '../../loop/command-line.js';
import { RalphError, UsageError } from '../../loop/errors.js';
import { clip, listSome, oneLine, plural } from '../../loop/format.js';
import type { Settings } from '../../settings/table.js';
import { GUIDE_FILE } from '../../tasks/app-section.js';
import type { Task } from '../../tasks/types.js';
import { withDoneElsewhere } from '../phases/build/done-elsewhere.js';
import { setAsideEarlier } from '../phases/build/blocked-tasks.js';
import { chosenIds, withSubtasks } from '../phases/build/only.js';
import { whyUnverifiable } from '../phases/build/own-check.js';
import { PHASE_RULES } from '../phases/registry.js';
import { findApp } from '../plan/guide.js';
import { describeUnchecked, findChecks } from '../plan/project-files.js';
import { unknownTask, withId } from '../plan/project-tasks.js';
import { findStopFiles } from '../plan/stop-file.js';
import { planOf, taskName, tasksByKey, tasksOf } from '../plan/tracking.js';
import { usesLanes } from '../store/budget.js';
import type { PhaseContext } from '../store/phase-state.js';
import { Run } from '../store/run.js';
import { configuredChecks } from '../verify/baseline.js';
import { programsIn, requirePrograms } from '../verify/programs.js';
import { workBranch } from '../workspace/branch.js';
import { plainLocation } from '../workspace/location.js';
import { checkAgents } from './agents.js';
import { checkPool } from './pool.js';
import type { PlannedRun } from './request.js';

const TASKS_LOOKED_AT = 100;

/** The run's first phase as it would find the project now. */
export async function firstContext({ record, repo }: PlannedRun): Promise<PhaseContext> {
  const run = new Run(record, record.phases[0] ?? 'build');
  const location = plainLocation(record.dir, repo);
  const context = { run, location, state: PHASE_RULES[run.phase].read(run, location) };
  if (!repo || run.phase !== 'build') return context;
  const branch = await workBranch(new Git(repo.root, run.env), run.settings(), repo.branch);
  return { ...context, state: await withDoneElsewhere(context, branch) };
}

async function checkGit(run: Run, repo: Repository | null, settings: Settings): Promise<string[]> {
  const needsGit =
    (['push', 'pr', 'worktree', 'branch', 'acceptance', 'pool'] as const).find((key) => settings[key]) ??
    (settings.parallel > 1 && 'parallel');
  if (!repo && needsGit) throw new RalphError(`--${needsGit} needs a git repository. Run \`git init\` first.`);
  if (!repo) return ['No git here: the work is checked, but it cannot be committed or rolled back.'];
  const unfinished = unfinishedOperation(repo.gitDir);
  if (unfinished)
    throw new RalphError(`A git ${unfinished} is in progress. Finish it, or run \`git ${unfinished} --abort\`.`);

  const git = new Git(repo.root, run.env);
  const branch = await workBranch(git, settings, repo.branch);
  if (branch && (branch.startsWith('-') || !(await git.attempt(['check-ref-format', `refs/heads/${branch}`])).ok)) {
    throw new UsageError(`--branch: "${branch}" is not a valid branch name.`);
  }
  if (settings.worktree && branch === repo.branch)
    throw new UsageError(`--worktree needs a branch other than ${branch}, which is checked out here.`);
  if (settings.worktree && !(await git.resolve('HEAD'))) throw new RalphError('--worktree needs a first commit.');
  if (settings.push || settings.pr) {
    if (!(await pushRemote(repo.root)))
      throw new RalphError('There is no git remote to push to. Add one with `git remote add origin URL`.');
    if (!branch && !repo.branch)
      throw new RalphError('HEAD is detached, so there is no branch to push. Name one with --branch.');
  }
  if (!branch) return [];
  const tip = await git.resolve(`refs/heads/${branch}`);
  const earlier =
    tip && !(await git.isAncestor(tip, 'HEAD')) ? '. It has earlier work, and tasks done there stay done.' : '';
  return [`Branch: ${branch}${settings.worktree ? ', in a worktree of its own' : ''}${earlier}`];
}

function checkCombinations({ record }: Run, settings: Settings): void {
  if (settings.interactive && settings.parallel > 1)
    throw new UsageError('--interactive has one terminal, so it cannot go with --parallel.');
  if (settings['check-in-place'] && settings.parallel > 1)
    throw new UsageError('--parallel checks commits that no folder holds, so it cannot go with --check-in-place.');
  if (settings.interactive && record.phases.includes('prompt'))
    throw new UsageError('--interactive needs a task file.');
  if (
    settings.worktree &&
    record.phases.some((phase) => phase === 'specs' || (phase === 'plan' && record.phases.length === 1))
  ) {
    throw new UsageError('--worktree is for building: an interview or a plan alone makes no commit to keep.');
  }
  if (settings.only.length > 0 && !record.phases.includes('build'))
    throw new UsageError('--only chooses among the tasks of a plan, so it goes with `start build`.');
  if (settings['app-path'].length > MOST_APP_PATHS)
    throw new UsageError(
      `--app-path: at most ${MOST_APP_PATHS} paths are loaded, and ${settings['app-path'].length} were given.`,
    );
  const [stopFile] = findStopFiles(settings, [record.dir]);
  if (stopFile) {
    const said = clip(oneLine(readSlice(stopFile, 0, 1000)), 200);
    throw new RalphError(
      `${relativePath(record.dir, stopFile)} is left from before${said ? ` ("${said}")` : ''}. Delete it to start.`,
    );
  }
}

function describeChoice({ run, state }: PhaseContext): string[] {
  const ids = chosenIds(run.settings());
  if (ids.length === 0) return [];
  const tasks = tasksOf(state.taskFile, state.tasks.text);
  if (tasks.length === 0) throw new UsageError('--only needs a task file with a list of tasks.');
  const names = ids.map((given) => {
    const task = withId(tasks, given);
    if (!task)
      throw unknownTask(
        given,
        tasks.map(({ id }) => id),
      );
    const parts = withSubtasks(tasks, [task.id]).size - 1;
    return `${taskName(task)}${parts > 0 ? `, with its ${plural(parts, 'subtask')}` : ''}${task.done ? ' (done already)' : ''}`;
  });
  return [`Only: ${listSome(names, 10, '; ')}`];
}

function describeSetAside(context: PhaseContext): string[] {
  const { run, state } = context;
  const tasks = tasksByKey(state.taskFile, state.tasks);
  const names = [...setAsideEarlier(context).keys()].flatMap((key) => {
    const task = tasks.get(key);
    return task ? taskName(task) : [];
  });
  if (names.length === 0 || chosenIds(run.settings()).length > 0) return [];
  const listed = listSome(names, 5, '; ');
  return [
    run.settings()['skip-held']
      ? `Set aside earlier, and left alone: ${listed}. See \`ralph-client inbox\`.`
      : `Set aside earlier, and tried again now: ${listed}. --skip-held leaves such tasks alone.`,
  ];
}

function describeDoneElsewhere({ state }: PhaseContext): string[] {
  const tasks = [...tasksByKey(state.taskFile, state.tasks)];
  return [...new Set(Object.values(state.doneElsewhere))].map((branch) => {
    const names = tasks.flatMap(([key, task]) => (state.doneElsewhere[key] === branch ? taskName(task) : []));
    return `Done on ${branch}, and not built again: ${listSome(names, 5, '; ')}. Take that work with \`${commandLine('land', branch)}\`.`;
  });
}

function describeUnverifiable(run: Run, tasks: Task[]): string[] {
  const lines = tasks
    .filter(({ done, hold }) => !done && !hold)
    .slice(0, TASKS_LOOKED_AT)
    .flatMap((task) => {
      const why = whyUnverifiable(run, task);
      return why ? `As things stand, ${taskName(task)} will not be built: ${why}.` : [];
    });
  return lines.slice(0, 5);
}

/** Throws where the command that the user gave needs a program that no agent can supply. */
function describeApp({ run, location }: PhaseContext): string[] {
  const settings = run.settings();
  const app = findApp([location.dir], settings);
  if (!app && settings['app-path'].length > 0 && settings.app === undefined && run.record.phases.length === 1)
    throw new UsageError(`--app-path needs an app. Give its command with --app, or under "App" in ${GUIDE_FILE}.`);
  if (!app) return [];
  const missing = settings.app && programsIn(app.command).find((name) => !shellFinds(name, run.env, location.dir));
  if (missing)
    throw new RalphError(`--app needs ${missing}, which is not on PATH. Install it, or give another command.`);
  return [`App, from ${settings.app ? 'the app setting' : GUIDE_FILE}: ${app.command} (${app.paths.join(', ')})`];
}

function describeWork(context: PhaseContext): string[] {
  const { run, location, state } = context;
  if (!PHASE_RULES[run.phase].keepsWork) return [];
  const settings = run.settings();
  const plan = planOf(state.taskFile, state.tasks.text);
  if (usesLanes(run) && state.taskFile?.startsWith('..'))
    throw new UsageError(`--${settings.pool ? 'pool' : 'parallel'} needs the task file inside the project.`);
  // An interactive call has no last message, and so no completion signal.
  if (settings.interactive && plan.reading !== 'tasks')
    throw new UsageError('--interactive needs a task file with a list of tasks.');
  const { total, open } = PHASE_RULES[run.phase].queue(context).tasks;
  const { commands, source } = findChecks(location.dir, settings);
  const freeForm = `${state.taskFile} has no list of tasks that can be read for sure, so the agent picks the work. The loop ends on its signal with passing checks.`;
  return [
    ...(state.taskFile
      ? [
          plan.reading === 'tasks'
            ? `Tasks: ${state.taskFile}, ${open} open of ${total}${settings.worktree ? ' in your checkout' : ''}`
            : freeForm,
        ]
      : []),
    ...(settings.acceptance && plan.reading !== 'tasks'
      ? ['--acceptance needs a list of tasks, so no tester is called.']
      : []),
    ...describeChoice(context),
    ...describeSetAside(context),
    ...describeDoneElsewhere(context),
    ...plan.problems.slice(0, 5),
    ...describeUnverifiable(run, plan.tasks),
    commands.length > 0
      ? `Checks, from ${source}: ${commands.join('; ')}`
      : 'No checks are known, so the work will be unverified. Give one with --validate.',
    ...describeUnchecked(
      location.dir,
      state.checks.map(({ command }) => command),
    ),
  ];
}

/** Throws if the run cannot work. Returns what a person should know as it starts. */
export async function preflight(planned: PlannedRun): Promise<string[]> {
  const { record, repo } = planned;
  const context = await firstContext(planned);
  const { run } = context;
  const settings = run.settings();
  checkCombinations(run, settings);
  const agents = checkAgents(record);
  if (settings.sandbox) await requireSandbox(run.env);
  if (record.phases.some((phase) => PHASE_RULES[phase].keepsWork))
    requirePrograms(configuredChecks(run, record.dir), run.env, record.dir);
  const inline = settings.prompt ?? '';
  const namesFile =
    /^[^\n\0]{1,255}$/.test(inline) && statSync(resolve(record.dir, inline), { throwIfNoEntry: false })?.isFile();
  return [
    ...(record.phases.length > 1 ? [`Phases: ${record.phases.join(', ')}`] : []),
    ...agents.lines,
    ...(namesFile ? [`--prompt takes the text itself. To use the file ${inline}, pass --prompt-file.`] : []),
    ...describeWork(context),
    ...(record.phases.some((phase) => PHASE_RULES[phase].keepsWork) ? describeApp(context) : []),
    ...(await checkGit(run, repo, settings)),
    ...(await checkPool(context)),
    ...agents.limits,
  ].map(run.redact);
}
