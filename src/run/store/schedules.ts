// What a schedule runs is kept here, not in Temporal, so that its port gives no way to change it.
import { rmSync } from 'node:fs';
import { listNames } from '../../host/files.js';
import { readRecord, writeRecord } from '../../host/records.js';
import type { Flags } from '../../settings/resolve.js';
import { checkName, checkoutPath } from './paths.js';

export type Timing = { cron: string; timezone: string } | { everyMs: number };

export interface ScheduleRecord {
  loop: string;
  name: string;
  timing: Timing;
  dir: string;
  words: string[];
  flags: Flags;
  env: NodeJS.ProcessEnv;
  /** Ticks up to this time are used up. */
  usedUntilMs: number;
  /** The launch that used them, which may ask again after a crash. */
  usedBy?: string;
  /** `schedule trigger` has asked for one run ahead of time. */
  triggered: boolean;
  last: { atMs: number; run: string | null; note: string | null } | null;
}

const pathOf = (loop: string, name: string): string => checkoutPath(loop, 'schedules', `${checkName(name)}.json`);

export const readSchedule = (loop: string, name: string): ScheduleRecord | null => readRecord(pathOf(loop, name));
export const saveSchedule = (record: ScheduleRecord): ScheduleRecord =>
  writeRecord(pathOf(record.loop, record.name), record);
export const deleteSchedule = (loop: string, name: string): void => rmSync(pathOf(loop, name), { force: true });

export function listSchedules(loop: string): ScheduleRecord[] {
  const names = listNames(checkoutPath(loop, 'schedules')).filter((name) => name.endsWith('.json'));
  return names.flatMap((name) => readSchedule(loop, name.slice(0, -'.json'.length)) ?? []);
}
