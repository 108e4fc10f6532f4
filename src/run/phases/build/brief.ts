import { resolve } from 'node:path';
import { clip, listSome } from '../../../loop/format.js';
import { howToMark } from '../../../tasks/registry.js';
import type { Task } from '../../../tasks/types.js';
import { bullets, fenced } from '../../agent/prompt-text.js';
import { progressTail } from '../../plan/progress.js';
import { FREE_KEY, REPAIR, TITLE_CHARS } from '../../plan/built-in-tasks.js';
import type { TaskHistory } from '../../plan/task-history.js';
import { describeTask, tasksByKey } from '../../plan/tracking.js';
import { attemptsAt, type PhaseContext } from '../../store/phase-state.js';
import { appSection } from '../../verify/app/prompt.js';
import type { Brief, CallPlace } from '../types.js';
import { earlierFailure } from './earlier-failure.js';
import { taskContextOf, specSections } from './task-context.js';
import { freeTitle, historyOf } from './blocked-tasks.js';

const QUESTION_CHARS = 4000;

const HOW_TO_REPORT =
  'If the task changes what an existing test expects, say which expectation and why, between <expectation-change> and ' +
  '</expectation-change>. The runner also runs the original tests, and without that reason it rejects work that fails them.';

const NO_CHECKS =
  'The project has no checks of its own yet. Once a command can test it, list that under a "Validation" heading in AGENTS.md, and the ' +
  'runner will run it on all work.';

function assignmentText({ run, state }: PhaseContext, key: string, task: Task | undefined): string {
  const { taskFile, tasks, checks } = state;
  if (task && taskFile) {
    const testsFirst = task.testsFirst
      ? ' It is only to write tests. The runner expects the new ones to fail until a later task is done, and keeps your work all the same.'
      : '';
    const marking = howToMark(taskFile, tasks.text ?? '', task.id);
    return `${describeTask(task)}\n\nIt is at line ${task.line} of ${task.file ?? taskFile}. Do this task and no other.${testsFirst} ${marking}`;
  }
  if (key === REPAIR.key) {
    const withdrawable = checks.flatMap((check) => (check.withdrawable ? `\`${check.command}\`` : []));
    const way =
      withdrawable.length > 0
        ? ` ${listSome(withdrawable)} was listed in this run and has never passed: if that was a mistake, take it off the list.`
        : '';
    return `${REPAIR.title}. Fix the cause, and do not weaken or skip a check.${way}`;
  }
  const finish = `When nothing at all is left to do, end your reply with ${run.settings()['completion-phrase']} as its last line.`;
  if (!taskFile) return finish;
  return `Read ${taskFile}, do the most important piece of work that is still open, and record it there. ${finish}`;
}

function commitStyle({ location, state }: PhaseContext): string | null {
  if (!location.repo) return null;
  const examples =
    state.subjects.length > 0 ? ` Follow the style of the last ones:\n\n${fenced(state.subjects.join('\n'))}` : '';
  return `In your reply, propose a subject, an empty line and a short body, between <commit-message> and </commit-message>.${examples}`;
}

/** Work that no task describes comes up again under the same title, and what was said of it ends when it is done. */
function decided({ attempts, decisions }: TaskHistory, isListed: boolean): string {
  const finishedAtMs = (!isListed && attempts.findLast(({ verdict }) => verdict === 'done')?.endedAtMs) || 0;
  const said = decisions.flatMap(({ atMs, choice }) => {
    if (atMs < finishedAtMs || choice.kind === 'retry') return [];
    if (choice.kind === 'undo')
      return `They reverted the earlier work on this task${choice.commits[0] ? ` (commit ${choice.commits[0].slice(0, 7)})` : ''}. ${choice.reason && `Their reason:\n\n${fenced(choice.reason)}`}`.trim();
    if (choice.isReview)
      return `They read the diff of the earlier work on this task. Go on from that work, and see to each comment:\n\n${fenced(choice.text)}`;
    const asked = choice.question
      ? `An earlier call asked:\n\n${fenced(clip(choice.question, QUESTION_CHARS))}\n\n`
      : '';
    return `${asked}They answered:\n\n${fenced(choice.text)}`;
  });
  return said.join('\n\n');
}

function checksText({ run, state }: PhaseContext, task: Task | undefined, isTreeClean: boolean): string {
  const commands = [
    ...state.checks.flatMap(({ command, passing, hidden, logDir }) => {
      const result = passing ? logDir && ' (passes now)' : ' (fails now)';
      return hidden ? [] : `\`${command}\`${result ?? ''}`;
    }),
    ...(task?.verify.map((command) => `\`${command}\` (this task's own)`) ?? []),
  ];
  const hasResults = isTreeClean && state.checks.some(({ logDir, hidden }) => logDir && !hidden);
  const fresh = hasResults ? 'Those results are fresh, so run nothing until you have changed something. ' : '';
  const listed =
    commands.length > 0 && `The runner runs these on your work:\n\n${bullets(commands)}\n\n${fresh}${HOW_TO_REPORT}`;
  return [listed, run.phase === 'build' && state.checks.length === 0 && NO_CHECKS].filter(Boolean).join('\n\n');
}

export function buildBrief(context: PhaseContext, key: string, { workDir, waiting }: CallPlace): Brief {
  const { run, location, state } = context;
  const { feedback, progressFile } = state;
  const task = tasksByKey(state.taskFile, state.tasks).get(key);
  const standIn = key === REPAIR.key ? REPAIR.title : freeTitle(context);
  const history = historyOf(context, key, task ? run.safe(task.title, TITLE_CHARS) : standIn);
  const earlier = attemptsAt(state, key).failure === null && earlierFailure(run.ref.loop, history, waiting);
  const tail = progressFile && progressTail(resolve(location.dir, progressFile));
  return {
    task: task ?? { id: key, title: key === REPAIR.key ? REPAIR.title : run.promptName },
    permission: null,
    handover: () => taskContextOf(context, workDir, task),
    sections: [
      [key === FREE_KEY ? 'When to finish' : 'Your task', assignmentText(context, key, task)],
      ['What the person who runs this loop said about this task', decided(history, task !== undefined)],
      ['Scope', run.record.scope],
      ...(run.phase === 'build' ? specSections(context, task) : []),
      ['Checks', checksText(context, task, waiting.paths.length === 0)],
      appSection(context),
      [key === REPAIR.key ? 'Failing checks' : 'What fails before your work', state.failures],
      ['What fails when the product is tried', key === REPAIR.key && state.toRepair],
      ['What happened last time', [feedback[key], earlier].filter(Boolean).join('\n\n')],
      [
        'Work already in the tree',
        waiting.paths.length > 0 &&
          `An earlier call left uncommitted work in ${listSome(waiting.paths, 40)}. Go on from it.`,
      ],
      [`The end of ${progressFile}`, tail && fenced(tail)],
      ['The commit message', commitStyle(context)],
    ],
  };
}
