// Someone who goes on working in the checkout, and later looks for all that they wrote.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa, execaSync } from 'execa';
import type { Project } from '../support/project.js';

export const DEEDS = ['edit', 'save', 'commit', 'pull', 'switch'] as const;
export type Deed = (typeof DEEDS)[number];

/** A teammate's commit on top of main, made without touching the checkout. */
const MATE = `export GIT_INDEX_FILE=$CONTROL/index; git read-tree main
  git update-index --add --cacheinfo 100644,$(echo $WORD | git hash-object -w --stdin),$WORD
  git branch $WORD $(git commit-tree $(git write-tree) -p main -m $WORD); unset GIT_INDEX_FILE`;

/** A run that is started meanwhile rightly builds on `side`, so the person brings that branch's commits along. */
const DETOUR = `git switch -qC side; sleep 1; until git switch -q main; do sleep 0.1; done
  until git merge-base --is-ancestor side main || git merge -q --no-edit side; do sleep 0.1; done`;

export class Person {
  private readonly words: string[] = [];
  private readonly commits: string[] = [];
  private busy: Promise<unknown> = Promise.resolve();

  constructor(readonly project: Project) {}

  whenIdle(): Promise<unknown> {
    return this.busy;
  }

  /** Whether it worked: git refuses some of these while the runner holds a lock or has files staged. */
  do(deed: Deed): Promise<boolean> {
    const done = this.attempt(deed);
    this.busy = done;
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

  private async attempt(deed: Deed): Promise<boolean> {
    const word = `word${this.words.length}`;
    if (deed !== 'switch') this.words.push(word);
    const { dir, control, machine } = this.project;
    const options = {
      cwd: dir,
      env: { ...machine.env, WORD: word, CONTROL: control },
      extendEnv: false,
      reject: false,
    };
    const sh = async (script: string) => !(await execa('sh', ['-ec', script], options)).failed;
    if (deed === 'edit' || deed === 'save') {
      appendFileSync(join(dir, deed === 'edit' ? 'mine.txt' : word), `${word}\n`);
      return true;
    }
    if (deed === 'switch') return sh(DETOUR);
    const script = {
      commit: 'echo $WORD >$WORD; git add $WORD; git commit -qm $WORD --no-verify -- $WORD',
      pull: `${MATE}; git pull -q --ff-only . $WORD`,
    };
    const worked = await sh(script[deed]);
    if (worked) this.commits.push(word);
    return worked;
  }
}
