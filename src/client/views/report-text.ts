import { formatCost, formatTime, oneLine } from '../../loop/format.js';
import { describeArtifacts } from '../../run/report/artifacts.js';
import type { Report, ReportIteration, ReportTask } from '../../run/report/collect.js';
import {
  attemptDetails,
  costTables,
  describeDecided,
  describeOpen,
  headline,
  quotesOf,
  shortReason,
  describeTaskState,
  titleOf,
  whereTimeWent,
} from '../../run/report/phrases.js';
import { verdictWord } from '../../loop/task-words.js';
import { columns } from '../terminal.js';
import { nextStepLines } from './next-steps-text.js';
import { outcomeStyle, pullRequestLines, VERDICT_STYLES, type Line } from './status-text.js';

const section = (title: string, lines: Line[]): Line[] => (lines.length > 0 ? [[''], [title, 'bold'], ...lines] : []);

function attemptLines(attempt: ReportIteration, task: ReportTask): Line[] {
  const { iteration, verdict, summary, commit, recover, notes } = attempt;
  const details = [commit && `commit ${commit.slice(0, 7)}`, attemptDetails(attempt)];
  return [
    [`    #${iteration} ${verdictWord(attempt)}: ${summary}`, VERDICT_STYLES[verdict]],
    [`       ${details.filter(Boolean).join(' · ')}`, 'dim'],
    ...quotesOf(attempt, task).map((quote): Line => [`       ${quote}`]),
    ...describeArtifacts(attempt.artifacts).map((line): Line => [`       ${line}`, 'dim']),
    ...notes.map((note): Line => [`       ! ${note}`, 'yellow']),
    ...(recover ? [[`       Recover: ${recover}`] as Line] : []),
  ];
}

function taskLines(task: ReportTask): Line[] {
  return [
    [`  ${titleOf(task)} (${describeTaskState(task)})`],
    ...task.iterations.flatMap((attempt) => attemptLines(attempt, task)),
  ];
}

export function reportLines(report: Report): Line[] {
  const { project, outcome, attention, work, notStarted, run, startedAt } = report;
  const [reason, time] = [shortReason(report), whereTimeWent(report)];
  return [
    [`${project}: ${outcome ?? 'still running'}`, outcomeStyle(outcome)],
    [headline(report)],
    ...(reason ? [[reason] as Line] : []),
    ...pullRequestLines(report),
    [`Run ${run}, started ${formatTime(startedAt)}`, 'dim'],
    ...(time ? [[time, 'dim'] as Line] : []),
    ...section(
      'Needs your attention',
      attention.map((item) => [`  ! ${oneLine(item)}`, 'yellow']),
    ),
    ...section('What to do next', nextStepLines(report.next ?? [])),
    ...section(
      'Decisions',
      report.decisions.map((each) => [`  ${describeDecided(each)}`]),
    ),
    ...section('Tasks', work.flatMap(taskLines)),
    ...section(
      'Open, and not started',
      notStarted.map((task) => [`  ${describeOpen(task)}`]),
    ),
    ...costTables(report).flatMap(([title, rows]) => section(title, [[columns(rows.map((row) => ['', ...row]))]])),
  ];
}

export function runsTable(reports: Omit<Report, 'work'>[]): string {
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
