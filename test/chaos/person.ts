// Someone who goes on working in the checkout, and later looks for all that they wrote.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa, execaSync } from 'execa';
import type { Project } from '../support/project.js';
import { NEEDED_FILE, TASKS } from './subject.js';

export const DEEDS = ['edit', 'save', 'commit', 'pull', 'switch'] as const;
/** These are commands of ours. They go on while the next fault strikes, which may kill them. */
export const DECISIONS = ['undo', 'land', 'land-broken', 'accept'] as const;
export type Deed = (typeof DEEDS | typeof DECISIONS)[number];

/** A teammate's commit on top of main, made without touching the checkout. */
const MATE = `export GIT_INDEX_FILE=$CONTROL/index; BASE=$(git rev-parse main); git read-tree $BASE
  git update-index --add --cacheinfo 100644,$(echo $WORD | git hash-object -w --stdin),\${FILE:-$WORD}
  git branch $WORD $(git commit-tree $(git write-tree) -p $BASE -m $WORD); unset GIT_INDEX_FILE`;

/** A run that is started meanwhile rightly builds on `side`, so the person brings that branch's commits along. */
const DETOUR = `git switch -qC side; sleep 1; until git switch -q main; do sleep 0.1; done
  until git merge-base --is-ancestor side main || git merge -q --no-edit side; do sleep 0.1; done`;

export class Person {
  private readonly words: string[] = [];
  private readonly commits: string[] = [];
  private busy: Promise<unknown> = Promise.resolve();
  private deciding: Promise<unknown> = Promise.resolve();

  constructor(readonly project: Project) {}

  whenIdle(): Promise<unknown> {
    return this.busy;
  }

  /** Whether it worked: git refuses some of these while the runner holds a lock or has files staged. */
  do(deed: Deed): Promise<boolean> {
    const done = this.busy.then(() => this.attempt(deed));
    this.busy = done.then(() => this.deciding);
    return done;
  }

  /** What is neither in the folder nor in any commit, and the commits that main lacks. */
  losses(): string[] {
    const { project } = this;
    const isInFolder = (word: string) =>
      !execaSync('grep', ['-rqw', '--exclude-dir=.git', word, project.dir], { reject: false }).failed;
    const history = project.git('log', '--all', '--format=', '--patch').split('\n');
    return [
      ...this.words.filter((word) => !isInFolder(word) && !history.includes(`+${word}`)),
      ...this.commits.filter(
        (word) => !project.commits('main').includes(word) || project.git('ls-tree', 'main', word) === '',
      ),
    ];
  }

  private async sh(script: string, word = ''): Promise<boolean> {
    const { dir, control, machine } = this.project;
    const env = { ...machine.env, WORD: word, CONTROL: control };
    return !(await execa('sh', ['-ec', script], { cwd: dir, env, extendEnv: false, reject: false })).failed;
  }

  private undo(): boolean {
    const done = TASKS.filter((task) => this.project.read('PLAN.md')?.includes(`[x] ${task}`));
    const task = done[this.words.length % done.length];
    if (task) this.deciding = this.project.cli(['undo', `task-${TASKS.indexOf(task) + 1}`]);
    return task !== undefined;
  }

  private async land(word: string, file: string): Promise<boolean> {
    await this.sh(`FILE=${file}; ${MATE}`, word);
    this.deciding = this.project.cli(['land', word]).then(({ exitCode }) => exitCode === 0 && this.commits.push(word));
    return true;
  }

  /** Once the inbox names the file that task five needs, it is committed and that work is accepted. */
  private async accept(): Promise<boolean> {
    if (!(await this.project.cli(['inbox'])).stdout.includes(NEEDED_FILE)) return false;
    await this.sh(`git add ${NEEDED_FILE}; git commit -qm needed --no-verify -- ${NEEDED_FILE}`);
    this.deciding = this.project.cli(['retry', 'task-5', '--accept', '--detach']);
    return true;
  }

  private async attempt(deed: Deed): Promise<boolean> {
    if (deed === 'switch') return this.sh(DETOUR);
    if (deed === 'undo') return this.undo();
    if (deed === 'accept') return this.accept();
    const word = `word${this.words.length}`;
    this.words.push(word);
    if (deed === 'land' || deed === 'land-broken') return this.land(word, deed === 'land' ? word : 'broken');
    if (deed === 'edit' || deed === 'save') {
      appendFileSync(join(this.project.dir, deed === 'edit' ? 'mine.txt' : word), `${word}\n`);
      return true;
    }
    const script = {
      commit: 'echo $WORD >$WORD; git add $WORD; git commit -qm $WORD --no-verify -- $WORD',
      pull: `${MATE}; git pull -q --ff-only . $WORD`,
    };
    const worked = await this.sh(script[deed], word);
    if (worked) this.commits.push(word);
    return worked;
  }
}
