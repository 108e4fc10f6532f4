// Checks a query or an action, and carries it out in this process. The code for each loads on demand.
import { Refused, UsageError } from '../loop/errors.js';
import { allows, type Person } from '../loop/roles.js';
import { CATALOGUE, type Input, type Name } from './catalogue.js';
import type { Context } from './context.js';

const IMPLEMENTATIONS = {
  projects: async () => (await import('./queries/projects.js')).projects,
  inbox: async () => (await import('./queries/inbox.js')).inbox,
  requests: async () => (await import('./queries/requests.js')).requests,
  usage: async () => (await import('./queries/usage.js')).usage,
  status: async () => (await import('./queries/status.js')).status,
  runs: async () => (await import('./queries/runs.js')).runs,
  report: async () => (await import('./queries/runs.js')).report,
  run: async () => (await import('./queries/runs.js')).run,
  task: async () => (await import('./queries/task.js')).task,
  checks: async () => (await import('./queries/task.js')).checks,
  diff: async () => (await import('./queries/diff.js')).diff,
  waiting: async () => (await import('./queries/waiting.js')).waiting,
  artifact: async () => (await import('./queries/artifact.js')).artifact,
  transcript: async () => (await import('./queries/transcript.js')).transcript,
  log: async () => (await import('./queries/log.js')).log,
  rawLog: async () => (await import('./queries/log.js')).rawLog,
  add: async () => (await import('./requests/add.js')).add,
  drop: async () => (await import('./requests/decide.js')).drop,
  answer: async () => (await import('./actions/answer.js')).answer,
  comment: async () => (await import('./actions/comment.js')).comment,
  retry: async () => (await import('./actions/retry.js')).retry,
  accept: async () => (await import('./actions/retry.js')).accept,
  undo: async () => (await import('./actions/landing.js')).undo,
  land: async () => (await import('./actions/landing.js')).land,
  dismiss: async () => (await import('./actions/dismiss.js')).dismiss,
  trigger: async () => (await import('./local/schedules.js')).trigger,
  clean: async () => (await import('./local/clean.js')).clean,
  steer: async () => (await import('./actions/control.js')).steer,
  approve: async () => (await import('./actions/control.js')).approve,
  set: async () => (await import('./actions/control.js')).set,
  stop: async () => (await import('./actions/control.js')).stop,
  pause: async () => (await import('./actions/control.js')).pause,
  resume: async () => (await import('./actions/control.js')).resume,
} satisfies Record<Name, unknown>;

/** What one machine gives: a value, or for a stream its values one by one. */
export type Result<N extends Name> = Awaited<ReturnType<Awaited<ReturnType<(typeof IMPLEMENTATIONS)[N]>>>>;

/** The input, if it is well formed and `person` may ask for it. */
export function admit<N extends Name>({ name: who, role }: Person, name: N, given: unknown): Input<N> {
  const { input: schema, role: needed } = CATALOGUE[name];
  const holder = needed === 'owner' ? "the machine's own key" : `the role ${needed}`;
  if (!allows(role, needed)) throw new Refused(`Refused: that needs ${holder}, and ${who} has the role ${role}.`);
  const parsed = schema.safeParse(given ?? {});
  if (!parsed.success) {
    const [issue] = parsed.error.issues;
    const field = [...(issue?.path ?? []), ...(issue?.code === 'unrecognized_keys' ? issue.keys : [])].join('.');
    throw new UsageError(`${name} got ${field ? `a missing, unknown or bad "${field}"` : 'no object as its input'}.`);
  }
  const [flag] = Object.keys(('settings' in parsed.data && parsed.data.settings) || {});
  if (flag && role !== 'owner')
    throw new Refused(
      `Refused: --${flag} needs the machine's own key, since options can name a command or raise a budget.`,
    );
  return parsed.data as Input<N>;
}

/** Yields a stream's values, or the one result of anything else. `input` has been admitted. */
export async function* perform(context: Context, name: Name, input: object): AsyncGenerator<unknown, void> {
  const implementation = (await IMPLEMENTATIONS[name]()) as (context: Context, input: object) => unknown;
  const result = implementation(context, input);
  if (CATALOGUE[name].kind === 'stream') yield* result as AsyncIterable<unknown>;
  else yield await result;
}
