// A run that a named person starts shares the budget of the project's last run, so that retrying cannot raise it.
import { Refused } from '../../loop/errors.js';
import { formatUsd } from '../../loop/format.js';
import type { KnownTask } from '../../run/plan/project-tasks.js';
import { carriedFrom } from '../../run/start/request.js';
import { lowerCap } from '../../run/store/budget.js';
import { Run } from '../../run/store/run.js';
import { resolveSettings, type Flags } from '../../settings/resolve.js';
import type { Context } from '../context.js';
import { placeOf, recordOf, type LocalProject } from '../projects/project.js';

const CAPS = ['max-cost', 'max-tokens'] as const;
const REMEDY = "Only the machine's owner can give more.";

/** The last run's caps, with what `set` made of them, where they are lower than those that `run` passes on. */
export function capsFor(context: Context, loop: string, run: string | undefined): Flags {
  const last = context.person.role === 'owner' ? null : recordOf(loop);
  if (!last) return {};
  const { dir, flags, env } = placeOf(context, loop, { run });
  const [passedOn, latest] = [
    resolveSettings(dir, flags, env).settings,
    new Run(last, last.phases[0] ?? 'build').settings(),
  ];
  const lower = CAPS.filter((key) => lowerCap(passedOn[key], latest[key]) !== passedOn[key]);
  return Object.fromEntries(lower.map((key) => [key, latest[key]]));
}

/** Refuses before anything is on record, so that the task stays in the inbox. With no task, the whole run is meant. */
export function requireBudget(context: Context, { loop, runs }: LocalProject, tasks: KnownTask[]): void {
  if (context.person.role === 'owner' || runs.some(({ ending }) => !ending)) return;
  if (tasks.length === 0 && runs.at(-1)?.ending?.outcome === 'limit')
    throw new Refused(`Refused: the last run reached a limit. ${REMEDY}`);
  const run = tasks[0]?.attempts.at(-1)?.run;
  const { dir, flags, env } = placeOf(context, loop, { run, given: capsFor(context, loop, run) });
  const [capUsd, { costUsd }] = [resolveSettings(dir, flags, env).settings['max-cost'], carriedFrom(loop).spend];
  if (capUsd > 0 && costUsd >= capUsd)
    throw new Refused(`Refused: the last run has spent ${formatUsd(costUsd)} of its ${formatUsd(capUsd)}. ${REMEDY}`);
}
