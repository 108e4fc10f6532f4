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
import { messageOf, RalphError, Refused, UsageError } from '../../loop/errors.js';
import type { RunRef } from '../../loop/facts.js';
import type { Launch } from '../../loop/launch.js';
import { scheduleVersion } from '../../run/report/versions.js';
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
import { LOCAL } from '../../runtime/target.js';
import { WORKFLOWS } from '../../workflows/messages.js';
import { ifCurrent } from '../actions/current.js';
import type { ProjectInput } from '../catalogue.js';
import type { Session } from '../cluster/session.js';
import type { Context } from '../context.js';

export interface Listed {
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

/** `words` follow `start`, and `times` holds the flags that say when. Gives the schedule, with what to know about it. */
export async function createSchedule(
  context: Context,
  name: string,
  words: string[],
  times: Parameters<typeof parseTiming>[0],
): Promise<{ listed: Listed | null; warnings: string[]; isLocal: boolean }> {
  const { flags, env } = context.place;
  if (!PLAIN_NAME.test(name))
    throw new UsageError(`A schedule's name may have letters, digits, dots, - and _, got "${name}".`);
  const timing = parseTiming(times);
  const dir = realpathSync(context.place.dir);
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
  for (const line of await preflight(planned)) context.say(line);

  const session = await context.connect(context.place);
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

  const isUnlimited = !settings['max-cost'] && !settings['max-duration'];
  const warnings = [
    clockChangeWarning(timing, Date.now()),
    isUnlimited && 'No budget or time limit is set. See --max-cost and --max-duration.',
  ];
  return {
    listed: await describe(session, record),
    warnings: warnings.flatMap((each) => each || []),
    isLocal: session.label === LOCAL,
  };
}

export async function describeSchedules(context: Context): Promise<Listed[]> {
  const records = allSchedules();
  if (records.length === 0) return [];
  const session = await context.connect(context.place);
  return (await Promise.all(records.map((record) => describe(session, record)))).filter((each) => each !== null);
}

/** This checkout's schedule of that name. Outside any checkout, the only one of that name. */
export function findSchedule(dir: string, name: string): ScheduleRecord {
  const named = allSchedules().filter((record) => record.name === name);
  const isHere = ({ dir: home }: Checkout): boolean => isInFolder(realpathSync(dir), home);
  const checkouts = listLoops().flatMap((loop) => readCheckout(loop) ?? []);
  const [record, other] = checkouts.some(isHere) ? named.filter(isHere) : named;
  const own = named.find(({ loop }) => loop === loopNameOf(dir)) ?? (other ? undefined : record);
  if (own) return own;
  throw new RalphError(`This folder has no schedule called "${name}". See \`ralph-client schedule list\`.`);
}

const CHANGES = {
  async trigger(handle: ScheduleHandle, record: ScheduleRecord): Promise<void> {
    const allow = (triggered: boolean): void =>
      void saveSchedule({ ...(readSchedule(record.loop, record.name) ?? record), triggered });
    allow(true);
    await handle.trigger().catch((error: unknown) => {
      allow(false);
      throw error;
    });
  },
  pause: (handle: ScheduleHandle) => handle.pause(),
  resume: (handle: ScheduleHandle) => handle.unpause(),
  async remove(handle: ScheduleHandle, { loop, name }: ScheduleRecord): Promise<void> {
    await handle.delete().catch((error: unknown) => {
      if (!(error instanceof ScheduleNotFoundError)) throw error;
    });
    deleteSchedule(loop, name);
  },
};

export type ScheduleChange = keyof typeof CHANGES;

export async function changeSchedule(session: Session, record: ScheduleRecord, change: ScheduleChange): Promise<void> {
  await session
    .within((client) => CHANGES[change](client.schedule.getHandle(idOf(record)), record), 30_000)
    .catch((cause: unknown) => {
      if (!(cause instanceof ScheduleNotFoundError)) throw cause;
      const remedy = 'Name the server that it was created on, or create it again.';
      throw new RalphError(`${session.target.address} has no schedule called "${record.name}". ${remedy}`, { cause });
    });
}

/** Each run of a schedule has a budget of its own, so a named person may only make up for one that could not start. */
export function trigger(context: Context, input: ProjectInput<'trigger'>): Promise<{ message: string }> {
  const { loop, schedule: name } = input;
  function read(): ScheduleRecord {
    const record = readSchedule(loop, name);
    if (!record) throw new RalphError(`${loop} has no schedule called "${name}".`);
    return record;
  }
  return ifCurrent(input, { name: `the schedule ${name}`, versionNow: () => scheduleVersion(read()) }, async () => {
    const record = read();
    if (context.person.role !== 'owner' && !record.last?.failed)
      throw new Refused("Refused: only the machine's owner can run a schedule ahead of time.");
    await changeSchedule(await context.connect(record), record, 'trigger');
    return { message: `Triggered ${name}.` };
  });
}
