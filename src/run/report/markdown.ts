import { escapeMarkdown, oneLine } from '../../loop/format.js';
import { verdictWord } from '../../loop/task-words.js';
import { captionOf } from './artifact-kinds.js';
import type { Report, ReportIteration, ReportTask } from './collect.js';
import {
  costTables,
  describeChecks,
  describeDecided,
  describeOpen,
  headline,
  quotesOf,
  shortReason,
  describeTaskState,
  titleOf,
  whereTimeWent,
} from './phrases.js';

const text = (raw: string): string => escapeMarkdown(oneLine(raw));

/** A text that starts a block must not read as a list or a rule. */
const block = (raw: string): string => text(raw).replace(/^([-+])|^(\d+)([.)])(?= )/, '$2\\$1$3');

function iterationLine(iteration: ReportIteration, task: ReportTask): string {
  const { summary, commit, recover } = iteration;
  const checks = describeChecks(iteration);
  const kept = iteration.artifacts.filter(({ path }) => path);
  const details = [
    iteration.host && `Built on ${text(iteration.host)}.`,
    commit && `Commit ${commit.slice(0, 7)}.`,
    checks && `Checks: ${text(checks)}.`,
    recover && `Recover: \`${recover}\``,
    ...quotesOf(iteration, task).map(text),
    kept.length > 0 && `Kept: ${text(kept.map(captionOf).join(', '))}.`,
  ];
  return [`- Iteration ${iteration.iteration}, ${verdictWord(iteration)}: ${text(summary)}`, ...details]
    .filter(Boolean)
    .join(' ');
}

function taskSection(task: ReportTask): string[] {
  const aside = task.why ? [`Set aside: ${text(task.why)}${task.recover ? ` Recover: \`${task.recover}\`` : ''}`] : [];
  return [
    `### ${text(titleOf(task))} (${describeTaskState(task)})`,
    ...aside,
    task.iterations.map((each) => iterationLine(each, task)).join('\n'),
  ];
}

function tableOf(rows: string[][]): string {
  const lines = rows.map((cells) => `| ${cells.map(text).join(' | ')} |`);
  return lines.toSpliced(1, 0, '| --- | --- | --: | --: | --: |').join('\n');
}

export function reportMarkdown(report: Report): string {
  const { project, outcome, attention, work, notStarted, pullRequest, decisions, next = [] } = report;
  const reason = shortReason(report);
  const blocks = [
    `# ${text(project)}: ${outcome ?? 'still running'}`,
    headline(report),
    whereTimeWent(report) ?? [],
    reason ? block(reason) : [],
    pullRequest ? `Pull request: ${text(pullRequest)}` : [],
    attention.length > 0 ? ['## Needs your attention', attention.map((item) => `- ${block(item)}`).join('\n')] : [],
    next.length > 0
      ? ['## What to do next', next.map(({ heading, command }) => `- ${text(heading)}: ${text(command)}`).join('\n')]
      : [],
    decisions.length > 0
      ? ['## Decisions', decisions.map((each) => `- ${block(describeDecided(each))}`).join('\n')]
      : [],
    work.length > 0 ? ['## Tasks', ...work.flatMap(taskSection)] : [],
    notStarted.length > 0
      ? ['## Open, and not started', notStarted.map((task) => `- ${block(describeOpen(task))}`).join('\n')]
      : [],
    ...costTables(report).map(([title, rows]) => [`## ${title}`, tableOf(rows)]),
  ];
  return `${blocks.flat().join('\n\n')}\n`;
}
