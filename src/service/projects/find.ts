// From what a person typed to a project's whole name, on this machine or another.
import { hostName, LOOP_NAME, loopNameOf } from '../../host/home.js';
import { folderPartOf, hostOf, projectOf } from '../../loop/command-line.js';
import { RalphError } from '../../loop/errors.js';
import { listSome } from '../../loop/format.js';
import { listLoops } from '../../run/store/paths.js';
import { knownCluster } from '../cluster/settings.js';
import type { Context } from '../context.js';
import { loopHere, pickName, requestNamed } from './names.js';

const HOW_TO_REACH = 'set TEMPORAL_ADDRESS to its cluster and RALPH_KEY to your key for it';

export const isOnThisMachine = (loop: string): boolean => hostOf(loop) === hostName() || listLoops().includes(loop);

async function findOnCluster(context: Context, given: string): Promise<string> {
  if (LOOP_NAME.test(given)) return given;
  const session = await context.connect(context.place);
  const name =
    (await (await import('../cluster/directory.js')).findLoop(session, given)) ??
    (await (await import('../remote/find.js')).findOnMachines(context, session, given));
  if (name) return name;
  throw new RalphError(`No loop on ${session.target.address} is called "${given}". See \`ralph-client list\`.`);
}

/** Issues and requests have loops of their own, which the folder alone does not name. */
function whyNoLoopIn(dir: string): string {
  const folderPart = folderPartOf(loopNameOf(dir));
  const others = listLoops().filter((loop) => folderPartOf(loop) === folderPart);
  return others.length > 0
    ? `This folder has no loop of its own. Name one of its issues or requests: ${listSome(others.map(projectOf), 5)}.`
    : 'No loop has run in this folder. Start one with `ralph-client start`, or name one from `ralph-client list`.';
}

/** A project of this machine comes first and needs no server, unless the name is to be looked for `onCluster`. */
export async function findProject(
  context: Context,
  given: string | undefined,
  { onCluster = false } = {},
): Promise<string> {
  if (given === undefined) {
    const here = context.isAtPlace && loopHere(context.place.dir);
    if (here) return here;
    throw new RalphError(whyNoLoopIn(context.place.dir));
  }
  if (onCluster) return requestNamed(given) ?? findOnCluster(context, given);
  const own = pickName(given, listLoops());
  if (own) return own;
  const name = (await knownCluster(context)) ? await findOnCluster(context, given) : null;
  if (name && !isOnThisMachine(name)) return name;
  throw new RalphError(
    LOOP_NAME.test(given) && !isOnThisMachine(given)
      ? `The files of ${given} are on the machine ${hostOf(given)}. To reach it from here, ${HOW_TO_REACH}.`
      : `No loop called "${given}" has run on this machine. If it is on another one, ${HOW_TO_REACH}.`,
  );
}
