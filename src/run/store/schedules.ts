// What a schedule runs is kept here, not in Temporal, so that its port gives no way to change it.
import { rmSync } from 'node:fs';
import * as z from 'zod/mini';
import { listNames } from '../../host/files.js';
import { readRecord, writeRecord } from '../../host/records.js';
import type { Flags } from '../../settings/resolve.js';
import type { Settings } from '../../settings/table.js';
import { added, boolean, carried, environment, maybeText, number, text, texts } from './fact-schemas.js';
import { checkName, checkoutPath } from './paths.js';

const timingSchema = z.union([z.object({ cron: text, timezone: text }), z.object({ everyMs: number })]);
export type Timing = z.infer<typeof timingSchema>;

const scheduleSchema = z.object({
  loop: text,
  name: text,
  timing: timingSchema,
  dir: text,
  words: texts,
  flags: carried<Flags>(),
  env: environment,
  /** The default when it was made, which it keeps. */
  defaultPermission: added(z.enum(['edit', 'develop']), 'edit'),
  /** Where to say that it could not start, for when the settings themselves no longer read. */
  notify: z.optional(carried<NotifySettings>()),
  /** Ticks up to this time are used up. */
  usedUntilMs: number,
  /** The launch that used them, which may ask again after a crash. */
  usedBy: z.optional(text),
  /** `schedule trigger` has asked for one run ahead of time. */
  triggered: boolean,
  last: z.nullable(z.object({ atMs: number, run: maybeText, note: maybeText, failed: z.optional(boolean) })),
});
export type ScheduleRecord = z.infer<typeof scheduleSchema>;

export type NotifySettings = Pick<Settings, 'notify-url' | 'notify-cmd' | 'notify-format'>;

const pathOf = (loop: string, name: string): string => checkoutPath(loop, 'schedules', `${checkName(name)}.json`);

export const readSchedule = (loop: string, name: string): ScheduleRecord | null =>
  readRecord(pathOf(loop, name), scheduleSchema);
export const saveSchedule = (record: ScheduleRecord): ScheduleRecord =>
  writeRecord(pathOf(record.loop, record.name), record);
export const deleteSchedule = (loop: string, name: string): void => rmSync(pathOf(loop, name), { force: true });

export function listSchedules(loop: string): ScheduleRecord[] {
  const names = listNames(checkoutPath(loop, 'schedules')).filter((name) => name.endsWith('.json'));
  return names.flatMap((name) => readSchedule(loop, name.slice(0, -'.json'.length)) ?? []);
}
