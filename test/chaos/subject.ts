// The project that the chaos suite builds, with an agent, a check and a hook that record what they see.
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { listNames, readText } from '../../src/host/files.js';
import type { Machine } from '../support/machine.js';
import { CHECK, Project } from '../support/project.js';

export const TASKS = ['one', 'two', 'three', 'four', 'five', 'six', 'seven', 'eight'];
export const CALL_USD = 0.1;

const enter = (phase: string): string => `echo ${phase} >>"$CONTROL/phases"`;

// Task three is wrong at first. Every child inherits the two locks, so one that outlives its call shows as an overlap.
const AGENT = `
exec 8>"$CONTROL/lock-$(pwd | cksum)" 9>"$CONTROL/lock-$TASK"
flock -n 8 && flock -n 9 || echo "$TASK" >>"$CONTROL/overlaps"
${enter('agent')}
echo $CALL >>"$CONTROL/may-have-billed"; spend 100000; echo $CALL >>"$CONTROL/billed"
work; sleep 0.2
if [ "$TASK" = three ] && ! grep -q "expected 4" "$PROMPT"; then touch broken; TRY=wrong; else rm -f broken; TRY=right; fi
tick; echo "$TASK $TRY" >>"$CONTROL/finished"; bill ${CALL_USD}`;

export function makeSubject(machine: Machine): Project {
  const files = { 'check.sh': `${enter('check')}\nsleep 0.1\n${CHECK}`, 'mine.txt': 'committed\n' };
  const project = new Project(machine, { tasks: TASKS, files, agent: AGENT, env: { RALPH_AGENT_OUTPUT: 'claude' } });
  project.write({
    'mine.txt': 'edited\n',
    'new.txt': 'untracked\n',
    '.git/hooks/pre-commit': `#!/bin/sh\n${enter('commit')}\n`,
  });
  chmodSync(join(project.dir, '.git/hooks/pre-commit'), 0o755);
  return project;
}

export const recorded = (project: Project, name: string): string[] =>
  (readText(join(project.control, name)) ?? '').split('\n').filter(Boolean);

/** The last status of each run that has ended in the project. */
export function endings(project: Project) {
  const checkouts = join(project.machine.home, 'checkouts');
  const dataIn = (...path: string[]) => JSON.parse(readText(join(checkouts, ...path)) ?? '{}').data;
  const loop = listNames(checkouts).find((name) => dataIn(name, 'checkout.json')?.dir === project.dir) ?? 'none';
  return listNames(join(checkouts, loop, 'runs')).flatMap(
    (run) => dataIn(loop, 'runs', run, 'ended.json')?.status ?? [],
  );
}

/** What a run leaves in the repository. Lanes may land in any order, so with them nothing here depends on order. */
export function resultIn(project: Project, ordered: boolean) {
  const arranged = (lines: string[]): string[] => (ordered ? lines : lines.sort());
  return {
    commits: arranged(project.commits()),
    files: project.git('ls-tree', '-r', 'HEAD').replace(/^.*\tprogress.txt\n?/m, ''),
    progress: arranged(project.git('show', 'HEAD:progress.txt').split('\n')),
    uncommitted: [project.git('status', '--porcelain'), project.read('mine.txt'), project.read('new.txt')],
    worktrees: project.git('worktree', 'list').split('\n').length,
  };
}
