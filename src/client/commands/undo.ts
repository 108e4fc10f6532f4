import { commandLine } from '../../loop/command-line.js';
import { listSome, plural } from '../../loop/format.js';
import type { Undone } from '../../run/decisions/undo.js';
import { loopIn, serviceOf } from '../context.js';
import type { Invocation } from '../invocation.js';
import { printJson, printLines } from '../terminal.js';
import { checkLines, exitCodeFor } from '../views/checks-text.js';
import type { Line } from '../views/status-text.js';

function linesOf(id: string, { branch, reverted, commit, reopened, dependants, checks, notes }: Undone): Line[] {
  const where = commit ? ` in ${commit.slice(0, 7)}${branch ? ` on ${branch}` : ''}` : '';
  const done = dependants.filter((each) => each.done).map((each) => each.id);
  if (reverted.length === 0) {
    const first = done.length > 0 ? `Undo ${listSome(done)} first. ` : '';
    return [
      [`Nothing was changed, because the checks would fail without ${id}.`, 'bold'],
      ...checkLines(checks, 'Without that work,'),
      [`${first}To undo it all the same, run \`${commandLine('undo', id, '--validate', 'true')}\`.`],
    ];
  }
  return [
    [
      `Reverted ${plural(reverted.length, 'commit')} of ${id}${where}.${reopened ? ' The task is open again.' : ''}`,
      'bold',
    ],
    ...reverted.map((each): Line => [`  ${each.commit.slice(0, 7)} ${each.subject}`, 'dim']),
    ...dependants.map((each): Line => [
      `! ${each.id} depends on it, and ${each.done ? 'stays done' : 'waits for it'}: ${each.title}`,
      'yellow',
    ]),
    ...notes.map((note): Line => [`! ${note}`, 'yellow']),
    ...checkLines(checks, 'Without that work,'),
  ];
}

export async function undo(invocation: Invocation): Promise<number> {
  const {
    args: [task = '', ...words],
    options,
    flags,
  } = invocation;
  const reason = words.length > 0 ? words.join(' ') : undefined;
  const undone = await serviceOf(invocation).undo({
    loop: loopIn(invocation),
    task,
    reason,
    settings: flags,
    version: invocation.version,
  });
  if (options.json) printJson(undone);
  else await printLines(linesOf(undone.task, undone));
  return exitCodeFor(undone.checks);
}
