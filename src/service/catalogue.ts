// Every query and action: its input, the role that it needs, and where it is answered.
import * as z from 'zod/mini';
import { PHASES } from '../loop/facts.js';
import { MOST_AT_ONCE } from '../loop/request.js';
import type { Role } from '../loop/roles.js';
import { ITEM_ID } from '../run/report/inbox-item.js';
import { CALL_ROLES } from '../run/store/calls.js';

/**
 * `files`: by the project's machine. `loop`: the same, for a loop that the cluster knows. `cluster`: by Temporal, for
 * anyone who reaches it. `all`: by every machine, unless a project is named. `folder`: as `files`, and the caller's
 * folder need not have had a run.
 */
type Reach = 'files' | 'folder' | 'loop' | 'cluster' | 'all';

const MOST_DAYS = 3660;
const MOST_COMMENTS = 100;

const name = z.string().check(z.minLength(1), z.maxLength(4096));
const text = z.string();
const flag = z.optional(z.boolean());
const whole = (least: number, most = Number.MAX_SAFE_INTEGER): z.ZodMiniInt => z.int().check(z.gte(least), z.lte(most));

/** A project's name, or the start of it. By default the project of the caller's folder. */
const loop = z.optional(name);
/** A run's id, or the start of it. By default the newest. */
const run = z.optional(name);
/** As a query gave it. With it, nothing is changed if the matter has moved on. */
const version = z.optional(name);
/** Flags for the run or the checks. They can name a command, so only the owner may give any. */
const settings = z.optional(z.record(text, z.unknown()));
const attempt = { run: name, phase: z.enum(PHASES), seq: whole(0) };
const logChoice = { run, iteration: z.optional(whole(1)), follow: flag };

interface Entry<Shape extends z.core.$ZodLooseShape> {
  kind: 'query' | 'stream' | 'action';
  role: Role;
  reach: Reach;
  input: z.ZodMiniObject<Shape & { loop: typeof loop }, z.core.$strict>;
}

const entry =
  (kind: Entry<object>['kind'], usualRole: Role) =>
  <Shape extends z.core.$ZodLooseShape>(reach: Reach, shape: Shape, role = usualRole): Entry<Shape> => ({
    kind,
    role,
    reach,
    input: z.strictObject({ ...shape, loop }),
  });

const query = entry('query', 'view');
const stream = entry('stream', 'view');
const action = entry('action', 'decide');

const comment = z.strictObject({ file: name, line: whole(1), isRemoved: flag, code: z.optional(text), text });

export const CATALOGUE = {
  projects: query('all', {}),
  inbox: query('all', {}),
  requests: query('all', {}),
  usage: query('all', { days: z.optional(whole(1, MOST_DAYS)) }),
  status: query('cluster', {}),
  runs: query('files', { before: run, limit: z.optional(whole(1)) }),
  report: query('files', { run }),
  run: query('files', { run }),
  task: query('files', { id: name }),
  checks: query('files', attempt),
  diff: query('files', { id: name }),
  waiting: query('files', {}),
  artifact: query('files', { path: name }),
  transcript: query('files', {
    ...attempt,
    role: z.optional(z.enum(CALL_ROLES)),
    stream: z.optional(z.enum(['stdout', 'stderr'])),
    part: z.optional(whole(0)),
  }),
  log: stream('files', logChoice),
  // No secret is hidden in it.
  rawLog: stream('files', logChoice, 'owner'),

  add: action('folder', {
    text: z.optional(text),
    file: z.optional(name),
    after: z.optional(name),
    at: z.optional(text),
    atOnce: z.optional(whole(1, MOST_AT_ONCE)),
    cap: z.optional(
      z.strictObject({ maxCostUsd: z.optional(z.number().check(z.positive())), maxIterations: z.optional(whole(1)) }),
    ),
    settings,
  }),
  drop: action('files', { version }),
  answer: action('files', { text, task: z.optional(name), version }),
  comment: action('files', {
    task: name,
    comments: z.array(comment).check(z.minLength(1), z.maxLength(MOST_COMMENTS)),
    version,
  }),
  retry: action('files', {
    tasks: z.optional(z.array(z.strictObject({ id: name, fromRejected: flag, accept: flag }))),
    settings,
    version,
  }),
  accept: action('files', { task: name, version }),
  undo: action('files', { task: name, reason: z.optional(text), settings, version }),
  land: action('files', { branch: z.optional(name), settings, version }),
  dismiss: action('files', { ids: z.array(z.string().check(z.regex(ITEM_ID))) }),
  trigger: action('files', { schedule: name, version }),
  clean: action('files', {}),
  /** Guidance that is sent twice with one `id` is taken once. */
  steer: action('loop', { text, id: z.optional(z.string().check(z.regex(/^\w[\w-]{0,63}$/))) }),
  approve: action('loop', { overwrite: flag, version }),
  set: action('loop', { values: z.record(text, text) }, 'owner'),
  stop: action('cluster', { now: flag }),
  pause: action('cluster', {}),
  resume: action('cluster', {}),
};

export type Name = keyof typeof CATALOGUE;
export type Input<N extends Name> = z.infer<(typeof CATALOGUE)[N]['input']>;
/** As its implementation gets it, with the project's whole name. */
export type ProjectInput<N extends Name> = Input<N> & { loop: string };

export const isName = (given: string): given is Name => Object.hasOwn(CATALOGUE, given);
