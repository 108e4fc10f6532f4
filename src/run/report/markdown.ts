import { escapeMarkdown, oneLine } from '../../loop/format.js';
import type { Report, ReportIteration, ReportTask } from './collect.js';
import { describeChecks, headline, modelTable, standing } from './wording.js';

const text = (raw: string): string => escapeMarkdown(oneLine(raw));

/** A text that starts a block must not read as a list or a rule. */
const block = (raw: string): string => text(raw).replace(/^([-+])|^(\d+)([.)])(?= )/, '$2\\$1$3');

function iterationLine(iteration: ReportIteration): string {
  const { verdict, summary, commit, recover } = iteration;
  const checks = describeChecks(iteration);
  const details = [
    commit && `Commit ${commit.slice(0, 7)}.`,
    checks && `Checks: ${text(checks)}.`,
    recover && `Recover: \`${recover}\``,
  ];
  return [`- Iteration ${iteration.iteration}, ${verdict}: ${text(summary)}`, ...details].filter(Boolean).join(' ');
}

function taskSection(task: ReportTask): string[] {
  const aside = task.why ? [`Set aside: ${text(task.why)}${task.recover ? ` Recover: \`${task.recover}\`` : ''}`] : [];
  return [`### ${text(task.title)} (${standing(task)})`, ...aside, task.iterations.map(iterationLine).join('\n')];
}

export function reportMarkdown(report: Report): string {
  const { project, outcome, reason, attention, work, models, pullRequest } = report;
  const table = modelTable(report).map((cells) => `| ${cells.map(text).join(' | ')} |`);
  const blocks = [
    `# ${text(project)}: ${outcome ?? 'still running'}`,
    reason ? block(reason) : [],
    headline(report),
    pullRequest ? `Pull request: ${text(pullRequest)}` : [],
    attention.length > 0 ? ['## Needs your attention', attention.map((item) => `- ${block(item)}`).join('\n')] : [],
    work.length > 0 ? ['## Tasks', ...work.flatMap(taskSection)] : [],
    models.length > 0 ? ['## Cost by model', table.toSpliced(1, 0, '| --- | --- | --: | --: | --: |').join('\n')] : [],
  ];
  return `${blocks.flat().join('\n\n')}\n`;
}
