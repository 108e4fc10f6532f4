// What the agents last said of their subscriptions. Every loop in the home draws on the same ones.
import * as z from 'zod/mini';
import { homePath } from '../../host/home.js';
import { readRecord, writeRecord } from '../../host/records.js';
import { isCurrent, type Quota, type QuotaWindow } from '../../loop/quota.js';
import { quotaSchema, text } from './fact-schemas.js';
import type { Run } from './run.js';

/** `account` tells one login to an agent from another, and `runs` are the last few that called on it. */
const storedSchema = z.array(z.object({ account: text, runs: z.array(text), quota: quotaSchema }));
type Stored = z.infer<typeof storedSchema>;

const RUNS_KEPT = 20;

const pathOf = (): string => homePath('quotas.json');
const nameOf = ({ ref }: Run): string => `${ref.loop}/${ref.run}`;

const readCurrent = (): Stored =>
  (readRecord(pathOf(), storedSchema) ?? []).filter(({ quota }) => isCurrent(quota, Date.now()));

const quotasWhere = (isWanted: (entry: Stored[number]) => boolean): Quota[] =>
  readCurrent().flatMap((entry) => (isWanted(entry) ? entry.quota : []));

export const allQuotas = (): Quota[] => quotasWhere(() => true);
export const quotasOfAccount = (account: string): Quota[] => quotasWhere((entry) => entry.account === account);
export const quotasOfRun = (run: Run): Quota[] => quotasWhere(({ runs }) => runs.includes(nameOf(run)));

/** Use only grows within a window, so a lower figure is an older one, as from a lane that ended later. */
export function noteQuotas(run: Run, account: string, agent: string, windows: QuotaWindow[]): void {
  const known = readCurrent();
  const seen = windows.map(({ name, usedPercent, resetsAtMs }): Quota => ({
    agent,
    window: name,
    leftPercent: Math.round(10 * (100 - usedPercent)) / 10,
    resetsAt: new Date(resetsAtMs).toISOString(),
    seenAt: new Date().toISOString(),
  }));
  const own = known.filter((entry) => entry.account === account);
  const isNews = (quota: Quota): boolean =>
    isCurrent(quota, Date.now()) &&
    !own.some(
      ({ quota: old }) =>
        old.window === quota.window && old.resetsAt === quota.resetsAt && old.leftPercent < quota.leftPercent,
    );
  const byWindow = new Map(
    [...own.map(({ quota }) => quota), ...seen.filter(isNews)].map((quota) => [quota.window, quota]),
  );
  if (byWindow.size === 0) return;
  const runs = [...new Set([...(own[0]?.runs ?? []), nameOf(run)])].slice(-RUNS_KEPT);
  const others = known.filter((entry) => entry.account !== account);
  writeRecord(pathOf(), [...others, ...[...byWindow.values()].map((quota) => ({ account, runs, quota }))]);
}
