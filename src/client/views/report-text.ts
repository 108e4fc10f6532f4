import { formatCost, formatDuration, oneLine } from '../../loop/format.js';
import type { Report, ReportIteration, ReportTask } from '../../run/report/collect.js';
import { describeChecks, formatTime, headline, modelTable, standing, tookMs } from '../../run/report/wording.js';
import { columns } from '../terminal.js';
import { outcomeStyle, VERDICT_STYLES, type Line } from './status-text.js';

const section = (title: string, lines: Line[]): Line[] => (lines.length > 0 ? [[''], [title, 'bold'], ...lines] : []);

function attemptLines(attempt: ReportIteration): Line[] {
  const { iteration, verdict, summary, commit, recover, notes } = attempt;
  const details = [commit && `commit ${commit.slice(0, 7)}`, describeChecks(attempt), formatDuration(tookMs(attempt))];
  return [
    [`    #${iteration} ${verdict}: ${summary}`, VERDICT_STYLES[verdict]],
    [`       ${details.filter(Boolean).join(' · ')}`, 'dim'],
    ...notes.map((note): Line => [`       ! ${note}`, 'yellow']),
    ...(recover ? [[`       Recover: ${recover}`] as Line] : []),
  ];
}

function taskLines(task: ReportTask): Line[] {
  return [[`  ${task.title} (${standing(task)})`], ...task.iterations.flatMap(attemptLines)];
}

export function reportLines(report: Report): Line[] {
  const { project, outcome, reason, attention, work, models, pullRequest, run, startedAt } = report;
  const table = models.length > 0 ? columns(modelTable(report)).split('\n') : [];
  return [
    [`${project}: ${outcome ?? 'still running'}`, outcomeStyle(outcome)],
    ...(reason ? [[reason] as Line] : []),
    [headline(report)],
    ...(pullRequest ? [[`Pull request: ${pullRequest}`] as Line] : []),
    [`Run ${run}, started ${formatTime(startedAt)}`, 'dim'],
    ...section(
      'Needs your attention',
      attention.map((item) => [`  ! ${oneLine(item)}`, 'yellow']),
    ),
    ...section('Tasks', work.flatMap(taskLines)),
    ...section(
      'Cost by model',
      table.map((row) => [`  ${row}`]),
    ),
  ];
}

export function runsTable(reports: Report[]): string {
  const rows = reports.map((report) => {
    const { run, startedAt, outcome, tasks, iterations } = report;
    return [
      run,
      formatTime(startedAt),
      outcome ?? 'running',
      `${tasks.done}/${tasks.total}`,
      String(iterations),
      formatCost(report),
    ];
  });
  return columns([['RUN', 'STARTED', 'OUTCOME', 'TASKS', 'ITERATIONS', 'SPEND'], ...rows]);
}
