import { commandLine } from '../../loop/command-line.js';
import { plural } from '../../loop/format.js';
import type { LandedBranch } from '../../run/decisions/land-branch.js';
import { loopIn, serviceOf } from '../context.js';
import type { Invocation } from '../invocation.js';
import { requestIn } from '../names.js';
import { printJson, printLines } from '../terminal.js';
import { checkLines, exitCodeFor } from '../views/checks-text.js';
import type { Line } from '../views/status-text.js';

function linesOf({ branch, into, landed, commit, commits, tasks, checks, notes }: LandedBranch): Line[] {
  const target = into ?? 'HEAD';
  if (!landed && checks.length === 0) return [[`${target} has all of ${branch} already.`]];
  if (!landed) {
    return [
      [`Nothing was changed, because the checks would fail with ${branch} in ${target}.`, 'bold'],
      ...checkLines(checks, 'With that work,'),
      [`To take it all the same, run \`${commandLine('land', branch, '--validate', 'true')}\`.`],
    ];
  }
  return [
    [`Landed ${plural(commits, 'commit')} of ${branch}. ${target} is now at ${commit?.slice(0, 7)}.`, 'bold'],
    ...tasks.map(({ id, title }): Line => [`  [x] ${id} ${title}`, 'dim']),
    ...notes.map((note): Line => [`! ${note}`, 'yellow']),
    ...checkLines(checks, 'With that work,'),
  ];
}

export async function land(invocation: Invocation): Promise<number> {
  const {
    args: [branch],
    flags,
  } = invocation;
  const request = requestIn(invocation);
  const landed = await serviceOf(invocation).land({
    loop: request ?? loopIn(invocation),
    branch: request ? undefined : branch,
    settings: flags,
    version: invocation.version,
  });
  if (invocation.options.json) printJson(landed);
  else await printLines(linesOf(landed));
  return exitCodeFor(landed.checks);
}
