// Schedules: Temporal keeps the clock, and a file on this machine says what to run.
import { existsSync, realpathSync } from 'node:fs';
import {
  ScheduleAlreadyRunning,
  ScheduleNotFoundError,
  type ScheduleHandle,
  type ScheduleSpec,
} from '@temporalio/client';
import { loopNameOf, taskQueueOf } from '../../host/home.js';
import { isInFolder } from '../../host/paths.js';
import { messageOf, RalphError, UsageError } from '../../loop/errors.js';
import type { RunRef } from '../../loop/facts.js';
import { formatTime } from '../../loop/format.js';
import type { Launch } from '../../loop/launch.js';
import { preflight } from '../../run/start/preflight.js';
import { planRun, wantsStdin } from '../../run/start/request.js';
import { clockChangeWarning, describeTiming, parseTiming } from '../../run/start/timing.js';
import { listLoops, PLAIN_NAME, runPath } from '../../run/store/paths.js';
import { readCheckout, readEnd, registerCheckout, type Checkout } from '../../run/store/run-record.js';
import {
  deleteSchedule,
  listSchedules,
  readSchedule,
  saveSchedule,
  type ScheduleRecord,
  type Timing,
} from '../../run/store/schedules.js';
import { unusedVariables } from '../../settings/resolve.js';
import { LOCAL } from '../../runtime/target.js';
import { WORKFLOWS } from '../../workflows/messages.js';
import type { Handler, Invocation } from '../invocation.js';
import { openSession } from '../reach.js';
import type { Session } from '../../service/cluster/session.js';
import { columns, print, printJson, say } from '../terminal.js';

interface Listed {
  name: string;
  loop: string;
  dir: string;
  phase: string;
  when: string;
  paused: boolean;
  nextRunAt: string | null;
  lastRunAt: string | null;
  lastResult: string | null;
}

const idOf = ({ loop, name }: ScheduleRecord): string => `${loop}/${name}`;
const allSchedules = (): ScheduleRecord[] => listLoops().flatMap(listSchedules);
const localTime = (iso: string | null): string => (iso ? formatTime(iso) : '-');

const specOf = (timing: Timing): ScheduleSpec =>
  'everyMs' in timing
    ? { intervals: [{ every: timing.everyMs }] }
    : { cronExpressions: [timing.cron], timezone: timing.timezone };

/** The SDK turns the server's refusal of a spec into a TypeError. */
const isInvalid = (error: unknown): boolean => error instanceof TypeError;

/** A run's folder is gone after `clean`, or when another loop took the checkout just before it. */
const resultOf = (ref: RunRef): string | null =>
  readEnd(ref)?.status.outcome ?? (existsSync(runPath(ref)) ? 'running' : null);

async function describe(session: Session, record: ScheduleRecord): Promise<Listed | null> {
  const { name, loop, dir, words, timing, last } = record;
  const described = await session
    .within((client) => client.schedule.getHandle(idOf(record)).describe(), 30_000)
    .catch((error: unknown) => {
      if (error instanceof ScheduleNotFoundError) return null;
      throw error;
    });
  if (!described) return null;
  const { paused } = described.state;
  return {
    name,
    loop,
    dir,
    phase: words[0] ?? 'build',
    when: describeTiming(timing),
    paused,
    nextRunAt: (paused ? null : described.info.nextActionTimes[0]?.toISOString()) ?? null,
    lastRunAt: last && new Date(last.atMs).toISOString(),
    lastResult: last?.run ? resultOf({ loop, run: last.run }) : (last?.note ?? null),
  };
}

export async function create(invocation: Invocation): Promise<void> {
  const {
    args: [name = '', ...words],
    options,
    flags,
    env,
  } = invocation;
  if (!PLAIN_NAME.test(name))
    throw new UsageError(`A schedule's name may have letters, digits, dots, - and _, got "${name}".`);
  const timing = parseTiming(options);
  const dir = realpathSync(invocation.dir);
  // Nobody is there to be interviewed or to approve, so `all` plans and builds.
  if (words[0] === 'all') words[0] = 'plan-build';
  if (wantsStdin({ dir, words, flags, env }))
    throw new UsageError('A scheduled run has no stdin. Put its prompt in a file, and name that with --prompt-file.');
  const planned = await planRun({ dir, words, flags, env });
  const {
    loop,
    phases,
    resolved: { settings },
  } = planned.record;
  if (phases.includes('specs') || settings.interactive)
    throw new UsageError('An interview or an interactive run cannot be scheduled.');
  for (const line of unusedVariables(dir, env)) say(line, 'yellow');
  for (const line of await preflight(planned)) say(line);

  const session = await openSession(invocation);
  const record: ScheduleRecord = {
    loop,
    name,
    timing,
    dir,
    words,
    flags,
    env: { ...env },
    defaultPermission: 'develop',
    notify: {
      'notify-url': settings['notify-url'],
      'notify-cmd': settings['notify-cmd'],
      'notify-format': settings['notify-format'],
    },
    usedUntilMs: Date.now(),
    triggered: false,
    last: null,
  };
  const taken = new RalphError(`There is a schedule called ${name} here already. Delete it first.`);
  if (readSchedule(loop, name) && (await describe(session, record))) throw taken;
  registerCheckout(loop, { dir, env: record.env });
  saveSchedule(record);
  const launch: Launch = { loop, schedule: name };
  const action = {
    type: 'startWorkflow' as const,
    workflowType: WORKFLOWS.launch,
    workflowId: idOf(record),
    taskQueue: taskQueueOf(loop),
    args: [launch],
  };
  await session
    .within((client) => client.schedule.create({ scheduleId: idOf(record), spec: specOf(timing), action }), 30_000)
    .catch((error: unknown) => {
      if (error instanceof ScheduleAlreadyRunning) throw taken;
      deleteSchedule(loop, name);
      if (!isInvalid(error)) throw error;
      throw new UsageError(`"${describeTiming(timing)}" is not valid for Temporal: ${messageOf(error)}`);
    });

  const warning = clockChangeWarning(timing, Date.now());
  if (warning) say(warning, 'yellow');
  if (!settings['max-cost'] && !settings['max-duration'])
    say('No budget or time limit is set. See --max-cost and --max-duration.', 'yellow');
  if (session.label === LOCAL)
    say('Schedules run while the runtime is up. `ralph-client runtime install` brings it up after a reboot.', 'dim');
  const listed = await describe(session, record);
  if (options.json) printJson(listed);
  else print(`Created ${name}. It runs next at ${localTime(listed?.nextRunAt ?? null)}.`);
}

export async function list(invocation: Invocation): Promise<void> {
  const records = allSchedules();
  const session = records.length > 0 ? await openSession(invocation) : null;
  const schedules = (await Promise.all(session ? records.map((record) => describe(session, record)) : [])).filter(
    (each) => each !== null,
  );
  if (invocation.options.json) return printJson({ schedules });
  if (schedules.length === 0) return print('No schedules yet.');
  const rows = schedules.map(({ name, dir, phase, when, paused, nextRunAt, lastRunAt, lastResult }) => {
    return [name, dir, phase, when, paused ? 'paused' : localTime(nextRunAt), localTime(lastRunAt), lastResult ?? ''];
  });
  print(columns([['NAME', 'FOLDER', 'RUNS', 'WHEN', 'NEXT', 'LAST', 'RESULT'], ...rows]));
}

/** This checkout's schedule of that name. Outside any checkout, the only one of that name. */
function find({ args: [name = ''], dir }: Invocation): ScheduleRecord {
  const named = allSchedules().filter((record) => record.name === name);
  const isHere = ({ dir: home }: Checkout): boolean => isInFolder(realpathSync(dir), home);
  const checkouts = listLoops().flatMap((loop) => readCheckout(loop) ?? []);
  const [record, other] = checkouts.some(isHere) ? named.filter(isHere) : named;
  const own = named.find(({ loop }) => loop === loopNameOf(dir)) ?? (other ? undefined : record);
  if (own) return own;
  throw new RalphError(`This folder has no schedule called "${name}". See \`ralph-client schedule list\`.`);
}

function acting(done: string, act: (handle: ScheduleHandle, record: ScheduleRecord) => Promise<void>): Handler {
  return async (invocation) => {
    const record = find(invocation);
    const session = await openSession(invocation);
    await session
      .within((client) => act(client.schedule.getHandle(idOf(record)), record), 30_000)
      .catch((cause: unknown) => {
        if (!(cause instanceof ScheduleNotFoundError)) throw cause;
        const remedy = 'Name the server that it was created on, or create it again.';
        throw new RalphError(`${session.target.address} has no schedule called "${record.name}". ${remedy}`, { cause });
      });
    if (invocation.options.json) printJson({ name: record.name, loop: record.loop });
    else print(`${done} ${record.name}.`);
  };
}

export const trigger = acting('Triggered', async (handle, record) => {
  const allow = (triggered: boolean): void =>
    void saveSchedule({ ...(readSchedule(record.loop, record.name) ?? record), triggered });
  allow(true);
  await handle.trigger().catch((error: unknown) => {
    allow(false);
    throw error;
  });
});

export const pause = acting('Paused', (handle) => handle.pause());
export const resume = acting('Resumed', (handle) => handle.unpause());

export const remove = acting('Deleted', async (handle, { loop, name }) => {
  await handle.delete().catch((error: unknown) => {
    if (!(error instanceof ScheduleNotFoundError)) throw error;
  });
  deleteSchedule(loop, name);
});
