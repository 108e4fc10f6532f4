import { clip, formatCost, formatUsd, listSome, plural } from '../../loop/format.js';
import { onHosts } from '../../loop/pool.js';
import { countTokens } from '../../loop/spend.js';
import type { Usage, Used } from '../../run/report/usage.js';
import { columns } from '../terminal.js';
import { formatTokens, quotaLines, type Line } from './status-text.js';

const BAR_CELLS = 30;
const EIGHTHS = ['', '▏', '▎', '▍', '▌', '▋', '▊', '▉'];
const MOST_TASKS = 10;

function bar(share: number): string {
  const eighths = share > 0 ? Math.max(1, Math.round(share * BAR_CELLS * 8)) : 0;
  return '█'.repeat(Math.floor(eighths / 8)) + (EIGHTHS[eighths % 8] ?? '');
}

const figures = (used: Used): string[] => [
  formatCost(used),
  plural(used.calls, 'call'),
  formatTokens(countTokens(used.tokens)),
];

const section = (title: string, rows: string[][]): Line[] =>
  rows.length > 0 ? [[''], [title, 'bold'], [columns(rows.map((row) => ['', ...row]))]] : [];

const underCap = ({ costUsd, capUsd }: Usage['today']): string =>
  capUsd > 0 ? `${formatUsd(costUsd)} of ${formatUsd(capUsd)}` : `${formatUsd(costUsd)}, no cap`;

function uncountedLines({ today, month, models }: Usage): Line[] {
  const agents = new Set(models.flatMap(({ agent, costBasis }) => (costBasis === 'unknown' ? agent : [])));
  const isCapped = today.capUsd > 0 || month.capUsd > 0;
  return isCapped && agents.size > 0
    ? [[`The caps do not count calls of unknown cost, which ${listSome([...agents])} made.`, 'yellow']]
    : [];
}

export function usageLines(usage: Usage): Line[] {
  const { from, to, today, month, projects, days, models, hosts = [], tasks } = usage;
  const top = Math.max(...days.map(({ costUsd }) => costUsd));
  const charted = top > 0 ? days.slice(days.findIndex(({ calls }) => calls > 0)) : [];
  const isShared = (name: string): boolean => projects.filter(({ project }) => project === name).length > 1;
  return [
    [`${formatCost(usage)} in ${plural(usage.calls, 'call')}, from ${from} to ${to}`, 'bold'],
    [`All projects today: ${underCap(today)}. This month: ${underCap(month)}.`],
    ...uncountedLines(usage),
    ...quotaLines(usage),
    ...section(
      'By day',
      charted.map(({ day, costUsd }) => [day, formatUsd(costUsd), bar(costUsd / top)]),
    ),
    ...section(
      'By project',
      projects.map((row) => [isShared(row.project) ? (row.dir ?? row.workflowId) : row.project, ...figures(row)]),
    ),
    ...section(
      'By model',
      models.map((row) => [`${row.agent}, ${row.model ?? 'default'}`, ...figures(row)]),
    ),
    ...section(
      'By host of a pool',
      hosts.map((row) => [row.host, ...figures(row)]),
    ),
    ...section(
      tasks.length > MOST_TASKS ? `By task: the ${MOST_TASKS} most expensive of ${tasks.length}` : 'By task',
      tasks
        .slice(0, MOST_TASKS)
        .map((row) => [`${row.project}, ${clip(row.title, 40)}${onHosts(row.hosts)}`, ...figures(row).slice(0, 2)]),
    ),
  ];
}
