// The project that the chaos suite builds, with an agent, a check and a hook that record what they see.
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { listNames, readText } from '../../src/host/files.js';
import type { Machine } from '../support/machine.js';
import { CHECK, Project } from '../support/project.js';
import { scratch } from '../support/scratch.js';

export const TASKS = ['one', 'two', 'three', 'four', 'five', 'six', 'seven', 'eight'];
export const CALL_USD = 0.1;
export const NEEDED_FILE = 'needed.txt';

const enter = (phase: string): string => `echo ${phase} >>"$CONTROL/phases"`;

// Each task changes a test, so the old tests and the proof run too. Task three is wrong at first.
// Task five's test reads the file that $NEEDED names.
// A lane lies on the disk that fills, and the agent waits for room as a model would.
// Every child inherits the two locks, so one that outlives its call shows as an overlap.
const AGENT = `
exec 8>"$CONTROL/lock-$(pwd | cksum)" 9>"$CONTROL/lock-$TASK"
try_lock 8 && try_lock 9 || echo "$TASK" >>"$CONTROL/overlaps"
${enter('agent')}
echo $CALL >>"$CONTROL/may-have-billed"; spend 100000; echo $CALL >>"$CONTROL/billed"
TEST="[ -e $TASK.txt ]"; [ "$TASK" != five ] || TEST="$TEST && [ -e $NEEDED ]"
until work && echo "$TEST" >tests/$TASK.sh; do sleep 0.1; done; sleep 0.2
if [ "$TASK" = three ] && ! grep -q "expected 4" "$PROMPT"; then touch broken; TRY=wrong; else rm -f broken; TRY=right; fi
tick; echo "$TASK $TRY" >>"$CONTROL/finished"; bill ${CALL_USD}`;

/** With `needsUsersFile`, task five passes only beside a file that is in no commit. */
export function makeSubject(machine: Machine, needsUsersFile = false): Project {
  const files = {
    'check.sh': `${enter('check')}\n[ "$AT_ONCE" ] || sleep 0.2\n${CHECK}for each in tests/*.sh; do sh $each || exit 1; done\n`,
    'mine.txt': 'committed\n',
    ...Object.fromEntries(TASKS.map((task) => [`tests/${task}.sh`, 'true\n'])),
  };
  const env = { RALPH_AGENT_OUTPUT: 'claude', NEEDED: needsUsersFile ? NEEDED_FILE : 'check.sh' };
  const project = new Project(machine, { tasks: TASKS, files, agent: AGENT, env });
  project.write({
    'mine.txt': 'edited\n',
    'new.txt': 'untracked\n',
    [NEEDED_FILE]: 'untracked\n',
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
    evidence: project.git('log', '--format=%(trailers:key=Ralph-Evidence,key=Ralph-Flag)'),
    files: project.git('ls-tree', '-r', 'HEAD').replace(/^.*\tprogress.txt\n?/m, ''),
    progress: arranged(project.git('show', 'HEAD:progress.txt').split('\n')),
    uncommitted: [project.git('status', '--porcelain'), project.read('mine.txt'), project.read('new.txt')],
    worktrees: project.git('worktree', 'list').split('\n').length,
  };
}

/** The commits on main whose check fails in a fresh clone. */
export function failingCommits(project: Project): string[] {
  const clone = join(scratch(), 'clone');
  project.git('clone', '--quiet', '.', clone);
  const env = { ...project.machine.env, CONTROL: scratch(), AT_ONCE: '1' };
  const options = { cwd: clone, env, extendEnv: false, reject: false };
  const commits = project.git('rev-list', 'main').split('\n');
  return commits.filter(
    (commit) => execaSync('sh', ['-c', `git checkout -q ${commit} && sh check.sh`], options).failed,
  );
}

/** How often main has taken a task's work out again. */
export const timesUndone = (project: Project, task: string): number =>
  project.commits('main').filter((subject) => subject === `Revert "${task}"`).length;
