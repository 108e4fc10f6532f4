// The phrases that a report has in every format.
import { commandLabel, formatCost, formatDuration, plural } from '../../loop/format.js';
import { countTokens } from '../../loop/spend.js';
import type { Report, ReportIteration, ReportTask } from './collect.js';

/** In this machine's time zone, as `2025-01-31 23:59:59`. */
export const formatTime = (time: string | number): string => new Date(time).toLocaleString('sv');

export const tookMs = ({ startedAt, endedAt }: Pick<Report, 'startedAt' | 'endedAt'>): number =>
  Math.max(0, (endedAt ? Date.parse(endedAt) : Date.now()) - Date.parse(startedAt));

export function headline(report: Report): string {
  const { tasks, iterations } = report;
  const done = tasks.total > 0 ? `${tasks.done} of ${plural(tasks.total, 'task')} done in ` : '';
  return `${done}${plural(iterations, 'iteration')} ${done ? 'and' : 'in'} ${formatDuration(tookMs(report))}, ${formatCost(report)}.`;
}

export function describeChecks({ checks }: ReportIteration): string {
  return checks.map(({ command, passed }) => `${commandLabel(command)} ${passed ? 'passed' : 'failed'}`).join(', ');
}

/** A task's state, and its cost where any is known. */
export function standing(task: ReportTask): string {
  return task.costBasis === 'unknown' && task.costUsd === 0 ? task.state : `${task.state}, ${formatCost(task)}`;
}

/** A row of headings, then one for each model. */
export function modelTable({ models }: Report): string[][] {
  const rows = models.map((row) => {
    const tokens = countTokens(row.tokens);
    const counted = tokens === 0 && row.costBasis === 'unknown' ? 'unknown' : tokens.toLocaleString('en');
    return [row.agent, row.model ?? 'default', String(row.calls), counted, formatCost(row)];
  });
  return [['Agent', 'Model', 'Calls', 'Tokens', 'Cost'], ...rows];
}
