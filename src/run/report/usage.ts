// What every project of this home has spent, from the ledgers.
import { basename } from 'node:path';
import type { Quota } from '../../loop/quota.js';
import { addSpend, addUsd, NO_SPEND, type Spend } from '../../loop/spend.js';
import { homeSpend, readHomeCaps } from '../store/home-caps.js';
import { dayOf, Ledger } from '../store/ledger.js';
import { allQuotas } from '../store/quotas.js';
import { readCheckout } from '../store/run-record.js';
import { projectOf } from '../../loop/command-line.js';

export interface Used extends Spend {
  calls: number;
}

export interface Usage extends Used {
  /** The first and the last day that is counted. */
  from: string;
  to: string;
  /** Of all projects, whichever are listed. A cap of 0 is none. */
  today: { costUsd: number; capUsd: number };
  month: { costUsd: number; capUsd: number };
  /** The windows of each subscription, as its agent last reported them. */
  quota: Quota[];
  /** By folder, so the loops of a project's issues count with it. */
  projects: (Used & { project: string; workflowId: string; dir: string | null })[];
  /** Oldest first, with the days on which nothing was spent. */
  days: (Used & { day: string })[];
  models: (Used & { agent: string; model: string | null })[];
  /** The calls that a pool made. Absent where there is none, as are a task's `hosts`. */
  hosts?: (Used & { host: string })[];
  tasks: (Used & { project: string; workflowId: string; title: string; hosts?: string[] })[];
}

const UNUSED: Used = { ...NO_SPEND, calls: 0 };

/** `row` is one call, unless it says how many. */
function add<About>(
  groups: Map<string, About & Used>,
  key: string,
  about: About,
  row: Spend & { calls?: number },
): void {
  const group = groups.get(key) ?? { ...about, ...UNUSED };
  groups.set(key, Object.assign(group, addSpend(group, row), { calls: group.calls + (row.calls ?? 1) }));
}

const mostExpensiveFirst = <T extends Used>(rows: Iterable<T>): T[] =>
  [...rows].sort((a, b) => b.costUsd - a.costUsd || b.calls - a.calls);

function lastDays(count: number): string[] {
  const now = new Date();
  const before = (days: number): Date => new Date(now.getFullYear(), now.getMonth(), now.getDate() - days, 12);
  return Array.from({ length: count }, (_, index) => dayOf(before(count - 1 - index)));
}

export function collectUsage(loops: string[], dayCount = 30): Usage {
  const span = lastDays(dayCount);
  const days = new Map(span.map((day) => [day, { day, ...UNUSED }]));
  const projects = new Map<string, Usage['projects'][number]>();
  const models = new Map<string, Usage['models'][number]>();
  const hosts = new Map<string, Used & { host: string }>();
  const tasks = new Map<string, Usage['tasks'][number]>();
  for (const workflowId of loops) {
    const dir = readCheckout(workflowId)?.dir ?? null;
    const project = dir ? basename(dir) : projectOf(workflowId);
    for (const row of Ledger.of(workflowId).rows()) {
      const [day, { agent, model, host, task: title }] = [dayOf(new Date(row.time)), row];
      if (!days.has(day)) continue;
      add(days, day, { day }, row);
      add(projects, dir ?? workflowId, { project, workflowId, dir }, row);
      add(models, `${agent} ${model}`, { agent, model }, row);
      add(tasks, `${workflowId} ${title}`, { project, workflowId, title }, row);
      const task = tasks.get(`${workflowId} ${title}`);
      if (!host || !task) continue;
      add(hosts, host, { host }, row);
      task.hosts = [...new Set([...(task.hosts ?? []), host])];
    }
  }
  const [caps, spent, listed] = [readHomeCaps(), homeSpend(), mostExpensiveFirst(projects.values())];
  return {
    from: span[0] ?? '',
    to: span.at(-1) ?? '',
    ...listed.reduce<Spend>(addSpend, NO_SPEND),
    calls: listed.reduce((total, { calls }) => total + calls, 0),
    today: { costUsd: spent.dayUsd, capUsd: caps.dayUsd },
    month: { costUsd: spent.monthUsd, capUsd: caps.monthUsd },
    quota: allQuotas(),
    projects: listed,
    days: [...days.values()],
    models: mostExpensiveFirst(models.values()),
    ...(hosts.size > 0 && { hosts: mostExpensiveFirst(hosts.values()) }),
    tasks: mostExpensiveFirst(tasks.values()),
  };
}

/** Caps hold for one machine each, so their sum is a cap only if every machine has one. */
const addPeriods = (periods: Usage['today'][]): Usage['today'] => ({
  costUsd: periods.reduce((total, { costUsd }) => addUsd(total, costUsd), 0),
  capUsd: periods.every(({ capUsd }) => capUsd > 0)
    ? periods.reduce((total, { capUsd }) => addUsd(total, capUsd), 0)
    : 0,
});

/** Several machines' usage as one. A machine that has spent nothing is left out. */
export function addUsages(all: Usage[]): Usage | undefined {
  const usages = all.filter(({ calls, month }) => calls > 0 || month.costUsd > 0);
  if (usages.length < 2) return usages[0] ?? all[0];
  const days = new Map<string, Usage['days'][number]>();
  const models = new Map<string, Usage['models'][number]>();
  const hosts = new Map<string, Used & { host: string }>();
  for (const usage of usages) {
    for (const { host, ...row } of usage.hosts ?? []) add(hosts, host, { host }, row);
    for (const row of usage.days) add(days, row.day, { day: row.day }, row);
    for (const { agent, model, ...row } of usage.models) add(models, `${agent} ${model}`, { agent, model }, row);
  }
  const span = [...days.values()].sort((a, b) => a.day.localeCompare(b.day));
  return {
    from: span[0]?.day ?? '',
    to: span.at(-1)?.day ?? '',
    ...usages.reduce<Spend>(addSpend, NO_SPEND),
    calls: usages.reduce((total, { calls }) => total + calls, 0),
    today: addPeriods(usages.map(({ today }) => today)),
    month: addPeriods(usages.map(({ month }) => month)),
    quota: usages.flatMap(({ quota }) => quota),
    projects: mostExpensiveFirst(usages.flatMap(({ projects }) => projects)),
    days: span,
    models: mostExpensiveFirst(models.values()),
    ...(hosts.size > 0 && { hosts: mostExpensiveFirst(hosts.values()) }),
    tasks: mostExpensiveFirst(usages.flatMap(({ tasks }) => tasks)),
  };
}
