import { existsSync } from 'node:fs';
import { loopNameOf } from '../../host/home.js';
import { isInsideCall } from '../../host/process/inside-call.js';
import { commandLine } from '../../loop/command-line.js';
import { messageOf, RalphError, Refused } from '../../loop/errors.js';
import type { RequestRow } from '../../loop/request.js';
import { prepareRequest } from '../../run/jobs/prepare-request.js';
import { keepRequest } from '../../run/requests/keep-request.js';
import { rowOf } from '../../run/requests/request-status.js';
import { limitsOf } from '../../run/store/budget.js';
import { checkoutPath } from '../../run/store/paths.js';
import { runOf, type Run } from '../../run/store/run.js';
import type { Flags } from '../../settings/resolve.js';
import type { Key } from '../../settings/table.js';
import type { ProjectInput } from '../catalogue.js';
import type { Context, Place } from '../context.js';
import { folderOf, placeOf } from '../projects/project.js';
import { wakeQueue } from './queue.js';
import { forRequest, planRequest, requireFit, without } from './settings.js';

export interface Added extends RequestRow {
  /** False if the same request was there already. It keeps its settings. */
  isNew: boolean;
  /** What it will use: agent, checks and limits. */
  intro: string[];
}

export const OWN_AGENT =
  "Refused: a loop's own agent cannot add work. If more is to be done, add a task to the plan or say so in your reply.";

/** That one run was allowed these is no leave for the next request. */
const NOT_INHERITED: Key[] = ['pr', 'follow', 'merge', 'dangerous'];

/** The checks and the caps are those of the project's last run. */
function placeFor(context: Context, loop: string, given: Flags): Place {
  const isKnown = existsSync(checkoutPath(loop, 'checkout.json'));
  const place = isKnown ? placeOf(context, loopNameOf(folderOf(loop))) : context.place;
  const inherited = without(
    place.flags,
    place.flags.permission === 'all' ? [...NOT_INHERITED, 'permission'] : NOT_INHERITED,
  );
  return { ...place, flags: { ...inherited, ...given } };
}

/** Each request has a budget of its own, so only a cap on all of them together bounds what another person spends. */
function requireHomeCap({ person }: Context, run: Run): void {
  const { maxDailyCostUsd, maxMonthlyCostUsd } = limitsOf(run);
  if (person.role !== 'owner' && !maxDailyCostUsd && !maxMonthlyCostUsd)
    throw new Refused(
      "Refused: others can add work only under a cap. The machine's owner sets one with `ralph-client usage --daily-cap USD`.",
    );
}

export async function add(context: Context, input: ProjectInput<'add'>): Promise<Added> {
  const { loop, settings = {}, cap, ...wanted } = input;
  if (context.isAtPlace && isInsideCall(context.place.env)) throw new Refused(OWN_AGENT);
  // A plan can name commands.
  if (!context.isAtPlace && (wanted.file ?? wanted.atOnce) !== undefined)
    throw new Refused("Refused: --file and --at-once work only at the project's machine.");
  requireFit(settings);
  const place = placeFor(context, loop, settings);
  const planned = await planRequest(place, cap);
  requireHomeCap(context, runOf(planned.record));
  const { draft, intro } = await prepareRequest(planned, wanted);
  const session = await context.connect(forRequest(place));
  const { request, isNew } = await keepRequest(draft, context.person.name);
  await wakeQueue(session, request.asked.dir).catch((cause: unknown) => {
    const remedy = `Start it with \`${commandLine('retry', request.name)}\`.`;
    throw new RalphError(`The request is kept, but Temporal did not take it: ${messageOf(cause)}. ${remedy}`, {
      cause,
    });
  });
  return { ...rowOf(request), isNew, intro: isNew ? intro : [] };
}
