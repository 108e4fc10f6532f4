import { commandLabel, escapeMarkdown, formatCost, formatDuration, oneLine, plural } from '../../loop/format.js';
import { countTokens } from '../../loop/spend.js';
import type { Report, ReportIteration, ReportTask } from './collect.js';

const text = (raw: string): string => escapeMarkdown(oneLine(raw));

export function headline(report: Report): string {
  const { tasks, iterations, startedAt, endedAt } = report;
  const took = formatDuration((endedAt ? Date.parse(endedAt) : Date.now()) - Date.parse(startedAt));
  return `${tasks.done} of ${plural(tasks.total, 'task')} done in ${plural(iterations, 'iteration')} and ${took}, ${formatCost(report)}.`;
}

export function describeChecks({ checks }: ReportIteration): string {
  return checks.map(({ command, passed }) => `${commandLabel(command)} ${passed ? 'passed' : 'failed'}`).join(', ');
}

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
  return [
    `### ${text(task.title)} (${task.state}, ${formatCost(task)})`,
    ...aside,
    task.iterations.map(iterationLine).join('\n'),
  ];
}

export function reportMarkdown(report: Report): string {
  const { project, outcome, reason, attention, work, models } = report;
  const rows = models.map(
    (row) =>
      `| ${text(row.agent)} | ${text(row.model ?? 'default')} | ${row.calls} | ${countTokens(row.tokens)} | ${formatCost(row)} |`,
  );
  const table = ['| Agent | Model | Calls | Tokens | Cost |', '| --- | --- | --: | --: | --: |', ...rows].join('\n');
  const blocks = [
    `# ${text(project)}: ${outcome ?? 'still running'}`,
    reason ? text(reason) : [],
    headline(report),
    attention.length > 0 ? ['## Needs your attention', attention.map((item) => `- ${text(item)}`).join('\n')] : [],
    work.length > 0 ? ['## Tasks', ...work.flatMap(taskSection)] : [],
    rows.length > 0 ? ['## Cost by model', table] : [],
  ];
  return `${blocks.flat().join('\n\n')}\n`;
}
