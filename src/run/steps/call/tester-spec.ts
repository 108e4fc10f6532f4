// What the tester is asked.
import { describePermission } from '../../../agents/permissions/index.js';
import { scenariosIn } from '../../../agents/scratch-folders.js';
import { findBrowser } from '../../../host/browser.js';
import type { Task } from '../../../tasks/types.js';
import { callVariablesOf, placeholdersOf } from '../../agent/call-variables.js';
import { scratchOf } from '../../agent/command.js';
import { promptSourceOf } from '../../agent/prompt-source.js';
import { bullets, compose, fenced, fill, type Section } from '../../agent/prompt-text.js';
import { specSections } from '../../phases/build/task-context.js';
import { describeTask, taskName, tasksOf } from '../../plan/tracking.js';
import { callDirOf, type CallSpec } from '../../store/calls.js';
import type { Iteration } from '../../store/iteration.js';
import type { PhaseContext } from '../../store/phase-state.js';
import { appArguments, lookCommand } from '../../verify/app/program.js';
import { HOW_TO_DRIVE, mayStartApp, permissionIn } from '../../verify/app/prompt.js';
import { reviewingAgent } from '../second-agent.js';

const PROMPT_NAME = 'acceptance';
const MOST_OTHER_TASKS = 30;

export const taskForTester = (context: PhaseContext, task: Task): Section[] => [
  ['The task', describeTask(task)],
  ...specSections(context, task),
];

function describeApp({ run, state }: PhaseContext): string | null {
  if (!state.app) return null;
  const http = `The runner starts it afresh for each scenario, with \`${state.app.command}\`. Its address is then in RALPH_APP_URL, unless there is no app to start yet.`;
  if (!findBrowser(run.env)) return `${http} This machine has no browser, so use HTTP alone.`;
  return [
    http,
    'For a page, write a .mjs file like this one. `page` is that of Playwright, and each step waits up to 10 seconds. ' +
      'There is no `expect`: wait for what should be there, or use node:assert. A third argument of `{ phone: true }` gives a narrow screen.',
    HOW_TO_DRIVE,
  ].join('\n\n');
}

export function testerSpec(context: PhaseContext, iteration: Iteration, task: Task): CallSpec {
  const { run, state } = context;
  const given = permissionIn(run.settings());
  // It has files to write, whatever the builder may do.
  const permission = given === 'read' ? 'edit' : given;
  const folder = scenariosIn(scratchOf(callDirOf(iteration.dir, 'test')));
  const values = placeholdersOf(context, task, iteration.assignment);
  const later = tasksOf(state.taskFile, state.tasks.text).filter(({ done, id }) => !done && id !== task.id);
  const tryOne = fenced(lookCommand([...appArguments(state.app), '--run', 'FILE']));
  const prompt = compose(fill(promptSourceOf(run, PROMPT_NAME).body, values), [
    ...taskForTester(context, task),
    ['Other tasks, which are not built yet', bullets(later.slice(0, MOST_OTHER_TASKS).map(taskName))],
    ['The app', describeApp(context)],
    ['Where scenarios go', `Into ${folder}, which is also in RALPH_SCENARIOS.`],
    [
      'Trying a scenario',
      mayStartApp(permission) && `After \`chmod +x\`, this runs one as the runner will:\n\n${tryOne}`,
    ],
    ['What you may do', describePermission(permission, [])],
  ]);
  return {
    role: 'test',
    agent: reviewingAgent(run, PROMPT_NAME),
    rung: null,
    prompt,
    permission,
    allowedCommands: [],
    variables: {
      ...callVariablesOf(run, values, 'test'),
      RALPH_SCENARIOS: folder,
      GIT_REFLOG_ACTION: iteration.label('test'),
    },
    interactive: false,
  };
}
