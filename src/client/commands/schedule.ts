import { formatTime } from '../../loop/format.js';
import {
  changeSchedule,
  createSchedule,
  describeSchedules,
  findSchedule,
  type ScheduleChange,
} from '../../service/local/schedules.js';
import { unusedVariables } from '../../settings/resolve.js';
import { contextOf } from '../context.js';
import type { Handler, Invocation } from '../invocation.js';
import { columns, print, printJson, say } from '../terminal.js';

const localTime = (iso: string | null): string => (iso ? formatTime(iso) : '-');

export async function create(invocation: Invocation): Promise<void> {
  const {
    args: [name = '', ...words],
    options,
    dir,
    env,
  } = invocation;
  for (const line of unusedVariables(dir, env)) say(line, 'yellow');
  const { listed, warnings, isLocal } = await createSchedule(contextOf(invocation), name, words, options);
  for (const warning of warnings) say(warning, 'yellow');
  if (isLocal)
    say('Schedules run while the runtime is up. `ralph-client runtime install` brings it up after a reboot.', 'dim');
  if (options.json) printJson(listed);
  else print(`Created ${name}. It runs next at ${localTime(listed?.nextRunAt ?? null)}.`);
}

export async function list(invocation: Invocation): Promise<void> {
  const schedules = await describeSchedules(contextOf(invocation));
  if (invocation.options.json) return printJson({ schedules });
  if (schedules.length === 0) return print('No schedules yet.');
  const rows = schedules.map(({ name, dir, phase, when, paused, nextRunAt, lastRunAt, lastResult }) => {
    return [name, dir, phase, when, paused ? 'paused' : localTime(nextRunAt), localTime(lastRunAt), lastResult ?? ''];
  });
  print(columns([['NAME', 'FOLDER', 'RUNS', 'WHEN', 'NEXT', 'LAST', 'RESULT'], ...rows]));
}

function changing(change: ScheduleChange, done: string): Handler {
  return async (invocation) => {
    const record = findSchedule(invocation.dir, invocation.args[0] ?? '');
    await changeSchedule(await contextOf(invocation).connect(invocation), record, change);
    if (invocation.options.json) printJson({ name: record.name, loop: record.loop });
    else print(`${done} ${record.name}.`);
  };
}

export const trigger = changing('trigger', 'Triggered');
export const pause = changing('pause', 'Paused');
export const resume = changing('resume', 'Resumed');
export const remove = changing('remove', 'Deleted');
