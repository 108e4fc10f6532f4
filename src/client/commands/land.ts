import { commandLine } from '../../loop/command-line.js';
import { RalphError } from '../../loop/errors.js';
import { plural } from '../../loop/format.js';
import { branchesMeantBy, landBranch, type LandedBranch } from '../../run/decisions/land-branch.js';
import { isOnWorkBranch } from '../../run/plan/run-history.js';
import { checkLines, decideHere, exitCodeFor } from '../deciding.js';
import type { Invocation } from '../invocation.js';
import { openProject } from '../../service/projects/project.js';
import { printJson, printLines } from '../terminal.js';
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
  const [given] = invocation.args;
  const project = openProject(invocation);
  if (project.problem) throw new RalphError(project.problem);
  const names = given === undefined ? null : branchesMeantBy(given);
  const built = project.runs.findLast((run) => isOnWorkBranch(run) && (names?.includes(run.branch ?? '') ?? true));
  const landed = await decideHere(invocation, project, built?.run, (run) =>
    landBranch(run, built?.taskFile ?? project.taskFile, given),
  );
  if (invocation.options.json) printJson({ workflowId: project.loop, ...landed });
  else await printLines(linesOf(landed));
  return exitCodeFor(landed.checks);
}
