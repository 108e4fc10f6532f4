// The phrases that a report has in every format.
import { describeEvidence } from '../../loop/evidence.js';
import {
  clip,
  commandLabel,
  formatCost,
  formatDuration,
  formatUsd,
  listSome,
  oneLine,
  plural,
} from '../../loop/format.js';
import { HOST_STATES } from '../../loop/pool.js';
import { countTokens, type Spend } from '../../loop/spend.js';
import { describeTime } from '../../loop/time-spent.js';
import type { Report, ReportIteration, ReportTask } from './collect.js';
import type { Decided } from './decisions.js';
import type { OpenTask } from './open-tasks.js';

const REASON_CHARS = 160;
const QUOTE_CHARS = 1500;

export const tookMs = ({ startedAt, endedAt }: Pick<Report, 'startedAt' | 'endedAt'>): number =>
  Math.max(0, (endedAt ? Date.parse(endedAt) : Date.now()) - Date.parse(startedAt));

export function headline(report: Report): string {
  const { tasks, iterations } = report;
  const done = tasks.total > 0 ? `${tasks.done} of ${plural(tasks.total, 'task')} done in ` : '';
  const evidence = describeEvidence(report);
  return `${evidence && `${evidence}. `}${done}${plural(iterations, 'iteration')} ${done ? 'and' : 'in'} ${formatDuration(tookMs(report))}, ${formatCost(report)}.`;
}

/** Null for a run that kept no account of it. */
export function whereTimeWent({ time, work }: Report): string | null {
  const inLanes = work.some(({ iterations }) => iterations.some(({ lane }) => lane !== null));
  const parts = describeTime(time, inLanes);
  return parts.length > 0 ? `Time${inLanes ? ', over all lanes' : ''}: ${parts.join(', ')}.` : null;
}

/** An attempt's checks, how long it took, and how much of that it spent in the merge queue. */
export function attemptDetails(attempt: ReportIteration): string {
  const queuedMs = attempt.lane === null ? 0 : attempt.time.landingMs;
  const queued = queuedMs > 0 && `${formatDuration(queuedMs)} of it in the merge queue`;
  const host = attempt.host && `built on ${attempt.host}`;
  return [host, describeChecks(attempt), formatDuration(tookMs(attempt)), queued].filter(Boolean).join(' · ');
}

/** A reason that lists tasks which were set aside is cut short, because each of them is told in full below. */
export function shortReason({ outcome, reason, work, tasks }: Report): string | null {
  const isToldBelow = outcome === 'needs-human' && tasks.blocked === tasks.open && work.some(({ why }) => why);
  return reason && isToldBelow ? clip(reason, REASON_CHARS) : reason;
}

export const titleOf = ({ id, title }: Pick<OpenTask, 'id' | 'title'>): string => (id ? `${id} ${title}` : title);

export const describeOpen = (task: OpenTask): string => `${titleOf(task)}${task.why ? ` (${task.why})` : ''}`;

export function describeDecided({ by, did, about, text }: Decided): string {
  return `${by ?? 'Someone'} ${did} ${about}${text ? `: ${clip(oneLine(text), QUOTE_CHARS)}` : '.'}`;
}

/** What others had to say about an attempt, each on one line. The agent is quoted for a task's last attempt. */
export function quotesOf(attempt: ReportIteration, { iterations, question }: ReportTask): string[] {
  const { shown, failingTests, hookOutput, closingMessage } = attempt;
  const spoken = closingMessage.replace(/<commit-message>[^]*?<\/commit-message>/g, '').trim();
  const quotes = [
    shown.length > 0 && `Shown: ${shown.join(' ')}`,
    failingTests.length > 0 && `Failing tests: ${listSome(failingTests, 10)}`,
    hookOutput && `A git hook said: ${hookOutput}`,
    attempt === iterations.at(-1) && !question && spoken && `The agent said: ${spoken}`,
  ];
  return quotes.flatMap((quote) => (quote ? clip(oneLine(quote), QUOTE_CHARS) : []));
}

export function describeChecks({ checks }: ReportIteration): string {
  return checks.map(({ command, passed }) => `${commandLabel(command)} ${passed ? 'passed' : 'failed'}`).join(', ');
}

/** A task's state, its evidence, and its cost where any is known. */
export function describeTaskState(task: ReportTask): string {
  const cost = (task.costBasis !== 'unknown' || task.costUsd > 0) && formatCost(task);
  return [task.state, task.evidence, task.flags.length > 0 && plural(task.flags.length, 'flag'), cost]
    .filter(Boolean)
    .join(', ');
}

function figuresOf(row: Spend & { calls: number }): string[] {
  const tokens = countTokens(row.tokens);
  const counted = tokens === 0 && row.costBasis === 'unknown' ? 'unknown' : tokens.toLocaleString('en');
  return [String(row.calls), counted, formatCost(row)];
}

/** A row of headings, then one for each model. */
function modelTable({ models }: Report): string[][] {
  const rows = models.map((row) => [row.agent, row.model ?? 'default', ...figuresOf(row)]);
  return [['Agent', 'Model', 'Calls', 'Tokens', 'Cost'], ...rows];
}

function hostTable({ hosts = [] }: Report): string[][] {
  const rows = hosts.map((row) => [row.host, row.state ? HOST_STATES[row.state] : '-', ...figuresOf(row)]);
  return [['Host', 'At the end', 'Calls', 'Tokens', 'Cost'], ...rows];
}

function rungTable({ rungs }: Report): string[][] {
  const rows = rungs.map((row) => {
    const each =
      row.costPerAcceptedUsd === null || row.costBasis === 'unknown' ? '-' : formatUsd(row.costPerAcceptedUsd);
    return [row.rung ?? 'first', formatCost(row), String(row.attempts), String(row.accepted), each];
  });
  return [['Escalation', 'Cost', 'Attempts', 'Accepted', 'Per accepted task'], ...rows];
}

/** Those that have rows, each of five columns. */
export function costTables(report: Report): [title: string, rows: string[][]][] {
  const tables: [string, string[][]][] = [
    ['Cost by model', modelTable(report)],
    ['Cost by host', hostTable(report)],
    ['Cost by escalation', rungTable(report)],
  ];
  return tables.filter(([, rows]) => rows.length > 1);
}
