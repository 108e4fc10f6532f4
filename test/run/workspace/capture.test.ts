import { spawn } from 'node:child_process';
import { existsSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { listNames } from '../../../src/host/files.js';
import { findRepository } from '../../../src/host/git/repository.js';
import { unlock } from '../../../src/run/git/branch-and-index.js';
import { takeSnapshot } from '../../../src/run/workspace/snapshot.js';
import { testIf } from '../../support/needs.js';
import { ENV, repository } from './repo.js';
import { scratch, until, write } from '../../support/scratch.js';

const lines = (first: string, last: string): string => `${first}\n2\n3\n4\n5\n${last}\n`;
const FILES = { edited: 'old\n', staged: 'old\n', deleted: 'old\n', code: lines('1', '6') };
const USER = `echo mine >edited; echo half >staged; echo new >added; git add staged added; echo more >>staged
  rm deleted; mkdir notes; echo mine >notes/todo; chmod +x notes/todo; ln -s nowhere link`;
const USERS_VIEW = `git status --porcelain -uall; git diff; git diff --cached; git branch --show-current
  cat notes/todo; test -x notes/todo; readlink link`;
const WORK = 'echo work >feature';
const TOUCHED = 'log --format= --name-only first..';

function dirtyRepository() {
  const repo = repository(FILES);
  repo.sh(`git tag first; ${USER}`);
  return { ...repo, before: repo.sh(USERS_VIEW) };
}

describe("the user's edits, staged and untracked files", () => {
  test.each([
    ['git add -A', `${WORK}; git add -A`],
    ['a commit of everything', `${WORK}; git add -A; git commit -qm all`],
    ['git stash -u', `git stash -qu; ${WORK}`],
    ['git reset --hard', `git reset -q --hard; ${WORK}`],
    ['git clean', `git clean -qfd; ${WORK}`],
    ['a commit on another branch', `git checkout -qb other; ${WORK}; git add -A; git commit -qm all`],
    ['a detached HEAD', `git stash -qu; git checkout -q --detach; ${WORK}`],
    ['an amended base commit', `${WORK}; git add -A; git commit -q --amend -m all`],
  ])('survive %s, and stay out of the commit', async (_, script) => {
    const { sh, agent, names, before } = dirtyRepository();
    const call = await agent(script);
    expect(call).toMatchObject({
      created: ['feature'],
      edited: [],
      deleted: [],
      candidate: { work: { paths: ['feature'] } },
    });
    await call.land();
    expect(names(TOUCHED)).toEqual(['feature']);
    expect(sh(USERS_VIEW)).toBe(before);
  });

  test('survive work that is rejected, taken further and then set aside', async () => {
    const { sh, agent, read, names, before } = dirtyRepository();
    const first = await agent(`${WORK}; echo theirs >>edited; git add -A; git commit -qm all`);
    await first.reject();
    expect([names(TOUCHED), read('feature')]).toEqual([[], 'work\n']);
    const second = await agent('mkdir -p a/b; echo >a/b/c; rm code; git add -A');
    expect(second).toMatchObject({ created: ['a/b/c'], edited: [], deleted: ['code'] });
    await second.park();
    expect(sh(`test ! -e a; ${USERS_VIEW}`)).toBe(before);
    expect(names('diff --name-only first refs/ralph/kept')).toEqual(['a/b/c', 'code', 'edited', 'feature']);
  });

  test.each([
    ['beside them', ''],
    ['after stashing them', 'git stash -q;'],
  ])('stay in a file that the agent edits %s, and only its part is committed', async (_, first) => {
    const { root, sh, agent, read } = repository(FILES);
    write(root, { code: lines('mine', '6') });
    await (await agent(`${first} sed s/6/theirs/ code >t; mv t code; git commit -qam edit`)).land();
    expect([`${sh('git show HEAD:code')}\n`, read('code')]).toEqual([lines('1', 'theirs'), lines('mine', 'theirs')]);
  });

  test('are saved and named when the agent overwrites them', async () => {
    const { sh, agent, names } = dirtyRepository();
    const call = await agent('echo theirs >edited');
    await call.land();
    const note = call.notes.join();
    expect(sh(`cat ${/saved as (.*)\.$/.exec(note)?.[1]}`)).toBe('mine');
    expect(names(TOUCHED)).toEqual([]);
  });

  test('are saved and named when the agent puts a folder or a file in their way', async () => {
    const { sh, agent } = dirtyRepository();
    const call = await agent('rm -r edited notes; mkdir edited; echo >edited/x; echo >notes');
    const copies = call.notes.map((note) => /saved as (.*)\.$/.exec(note)?.[1]);
    expect(sh(`cat ${copies.join(' ')}`)).toBe('mine\nmine');
    await call.park();
    expect(sh('cat edited notes/todo')).toBe('mine\nmine');
  });

  test('are not restored from a copy that a crash cut short', async () => {
    const { workDir, agent, read } = dirtyRepository();
    const { users } = await takeSnapshot(workDir);
    truncateSync(workDir.copies.pathOf(users.find(({ path }) => path === 'edited')!)!, 1);
    await agent('git checkout edited');
    expect(read('edited')).toBe('mine\n');
  });

  test.each([
    ['committed', 'land', 'git add -A; git commit -qm all'],
    ['deleted', 'park', ''],
  ] as const)('are not %s when the agent stops ignoring them', async (_, fate, script) => {
    const { sh, agent, names } = repository({ '.gitignore': '.env\ndata/\n' });
    sh('git tag first; echo secret >.env; mkdir data; echo rows >data/db');
    const call = await agent(`echo dist >.gitignore; ${script}`);
    await call[fate]();
    expect(names(TOUCHED)).toEqual(fate === 'land' ? ['.gitignore'] : []);
    expect(sh('cat .env data/db')).toBe('secret\nrows');
  });

  test('include a conflict that a stash left', async () => {
    const { sh, agent, read, names } = repository(FILES);
    sh('echo a >edited; git stash -q; echo b >edited; git commit -qam b; git tag first; git stash pop -q || :');
    const conflict = read('edited');
    await (await agent(`${WORK}; git add -A`)).land();
    expect([names(TOUCHED), read('edited')]).toEqual([['feature'], conflict]);
  });

  test('include a staged move of a submodule', async () => {
    const { sh, agent, names } = repository(FILES);
    const bump = 'git -C sub commit -q --allow-empty -m x; git add sub';
    sh(`git init -q sub; ${bump}; git commit -qm sub; git tag first; ${bump}`);
    await (await agent(WORK)).land();
    expect([names(TOUCHED), sh('git status --porcelain')]).toEqual([['feature'], 'M  sub']);
  });
});

describe("the agent's work", () => {
  test('Its own commits stay, with their authors and messages, when the user’s work is taken out', async () => {
    const { sh, agent } = dirtyRepository();
    const call = await agent(
      `git commit -qam theirs; ${WORK}; git add -A; git commit -qm One -m Body --author 'B <b@b>'`,
    );
    expect(sh('git log --format=%s first..')).toBe('');
    await call.land();
    expect(sh('git log --format=%an:%B first..')).toBe('B:One\n\nBody');
    expect(call.notes).toEqual([expect.stringContaining('Took your uncommitted work back out')]);
  });

  test.each(['git add -A', 'git add -A; git commit -qm all'])(
    'After `%s` the plan and specs land, and the log does not',
    async (script) => {
      const { sh, agent, names } = repository(FILES);
      sh('git tag first; mkdir specs; echo >specs/a.md; echo >PLAN.md');
      const call = await agent(`echo >ralph.log; echo x >>PLAN.md; ${script}`);
      expect([...call.created, ...call.edited]).toEqual([]);
      await call.land();
      expect([names(TOUCHED), sh('git status --porcelain')]).toEqual([['PLAN.md', 'specs/a.md'], '?? ralph.log']);
    },
  );

  test('A file that it stops tracking stays untracked', async () => {
    const { agent, names } = repository({ built: '' });
    await (await agent('echo built >.gitignore; git rm -q --cached built')).land();
    expect(names('ls-files')).toEqual(['.gitignore']);
  });

  test.each(['land', 'park'] as const)('Files and folders that swap places can %s', async (fate) => {
    const { sh, agent, names } = repository({ a: '', 'b/x': '' });
    await (await agent('rm -r a b; mkdir a; echo 1 >a/x; echo 2 >b'))[fate]();
    expect([names('ls-files'), sh('git status --porcelain')]).toEqual([
      fate === 'land' ? ['a/x', 'b'] : ['a', 'b/x'],
      '',
    ]);
  });

  test('A pushed commit is reverted, never rewritten', async () => {
    const { sh, agent, read } = repository(FILES);
    const remote = scratch();
    sh(`git init -q --bare ${remote}; git remote add origin ${remote}`);
    const call = await agent(`${WORK}; git add -A; git commit -qm bad; git push -q origin main`);
    await call.reject();
    expect([sh('git rev-parse HEAD^'), sh('git diff HEAD~2 HEAD'), read('feature')]).toEqual([
      call.candidate.base,
      '',
      'work\n',
    ]);
  });

  test('A merge that is unfinished may be a person’s, and is left as it is', async () => {
    const { sh, agent } = repository(FILES);
    sh('git checkout -qb side; echo a >code; git commit -qam a; git checkout -q main; echo b >code; git commit -qam b');
    const { surprise } = await agent('git merge side || :');
    expect([surprise, sh('git rev-parse MERGE_HEAD')]).toEqual([
      expect.stringContaining('merge'),
      sh('git rev-parse side'),
    ]);
  });

  test('A repository that it makes becomes an ordinary folder, and a clone is named', async () => {
    const { agent, names } = repository(FILES);
    const made = 'mkdir app; echo 1 >app/a; git -C app init -q; git -C app add a; git -C app commit -qm a';
    const call = await agent(`${made}; git clone -q app other; git add -A 2>/dev/null`);
    await call.land();
    expect(names('ls-files')).toContain('app/a');
    expect(names('ls-files')).not.toContain('other');
    expect(call.notes).toEqual([
      expect.stringContaining('app/ had a .git'),
      expect.stringContaining('other/ is a clone'),
    ]);
  });

  test('Environment files, keys, secrets, dependencies and large files are left out, and named', async () => {
    const { sh, agent, names } = repository(FILES);
    sh('git tag first');
    const token = `ghp_${'aB3dE6gH9'.repeat(4)}`;
    const call = await agent(`${WORK}; echo A=1 | tee .env >.env.example; echo x >id_rsa; echo ${token} >token.txt
      mkdir -p web/node_modules/a; echo >web/node_modules/a/i.js; dd if=/dev/zero of=dump bs=1 count=1 seek=11000000
      git add -A; git commit -qm all`);
    await call.land();
    expect(names(TOUCHED)).toEqual(['.env.example', 'feature']);
    expect(call.notes.join()).toMatch(/\.env .*dump .*id_rsa .*token.txt .*web\/node_modules/);
    expect((await agent(`echo ${token} >>code`)).candidate.secrets).toEqual(['code']);
  });
});

describe("other people's commits", () => {
  const PERSON = 'env -u GIT_REFLOG_ACTION';
  const OWN = `${WORK}; git add feature; git commit -qm own`;
  const THEIRS = `echo t >theirs; git add theirs; ${PERSON} git commit -qm theirs -- theirs`;
  const MATE = 'git checkout -qb mate; echo t >theirs; git add theirs; git commit -qm theirs; git checkout -q main';
  const LOCAL = 'echo l >local; git add local; git commit -qm local';

  test.each([
    ['a person commits first', '', `${THEIRS}; ${OWN}`],
    ['a person commits on top', '', `${OWN}; ${THEIRS}`],
    ['the agent pulls', MATE, `git pull -q --ff-only . mate; ${OWN}`],
    ['the agent pulls with a merge', MATE, `${OWN}; git pull -q --no-rebase --no-edit . mate`],
    ['the agent rebases', `${MATE}; ${LOCAL}`, `${OWN}; git pull -q --rebase . mate`],
    ["a person rebases the agent's commit", MATE, `${OWN}; ${PERSON} git rebase -q mate`],
    ['the agent resets over them', '', `${THEIRS}; git reset -q --hard HEAD~; ${WORK}`],
    ['the agent goes to an older branch', `git branch old; ${THEIRS}`, `git checkout -q old; ${OWN}`],
    [
      'there is no reflog',
      `${MATE}; git config core.logAllRefUpdates false; rm -r .git/logs`,
      `git pull -q . mate; ${OWN}`,
    ],
  ])('stay when %s and the work is set aside', async (_, before, script) => {
    const { sh, agent, names, read } = repository(FILES);
    sh(before || ':');
    await (await agent(script)).park();
    expect(sh('git log --format=%s main')).toContain('theirs');
    expect(names('ls-tree --name-only main').filter((name) => /theirs|feature/.test(name))).toEqual(['theirs']);
    expect([read('theirs'), read('feature'), sh('git status --porcelain')]).toEqual(['t\n', null, '']);
    expect(names('show --format= --name-only refs/ralph/kept')).toEqual(['feature']);
  });
});

describe('files that git does not see', () => {
  test('come back after git clean -fdx, and what cannot is named', async () => {
    const { sh, agent } = repository({ '.gitignore': '.env\n*.db\ndata/\nnode_modules/\n' });
    sh('echo secret >.env; echo rows >dev.db; mkdir data node_modules; echo more >data/x; echo >node_modules/a');
    sh('dd if=/dev/zero of=large bs=1 count=1 seek=30000000');
    const { notes, candidate } = await agent('git clean -qfdx');
    expect([sh('cat .env dev.db data/x; wc -c <large').replace(/ /g, ''), candidate.work.paths]).toEqual([
      'secret\nrows\nmore\n30000001',
      [],
    ]);
    expect(notes).toEqual([expect.stringContaining('restored'), expect.stringMatching(/node_modules.*No copy/)]);
  });

  test('An overwritten .env is kept and named', async () => {
    const { sh, agent } = repository({ '.gitignore': '.env\n' });
    sh('echo secret >.env');
    const { notes } = await agent('echo example >.env');
    expect(sh(`cat ${/are in (.*)\.$/.exec(notes[0])![1]}/.env`)).toBe('secret');
  });

  test.each(['skip-worktree', 'assume-unchanged'])(
    "With --%s the agent's edit lands and the user's stays",
    async (flag) => {
      const { root, sh, agent, read } = repository(FILES);
      write(root, { code: lines('mine', '6') });
      const flagged = sh(`git update-index --${flag} code; git ls-files -v code`);
      await (await agent('sed s/6/theirs/ code >t; mv t code')).land();
      expect([`${sh('git show HEAD:code')}\n`, read('code')]).toEqual([lines('1', 'theirs'), lines('mine', 'theirs')]);
      expect(sh('git ls-files -v code')).toBe(flagged);
    },
  );

  // Apple's file system takes only UTF-8.
  testIf(process.platform === 'linux', 'Linux')('Names that are not UTF-8 are restored and committed', async () => {
    const { sh, agent } = repository(FILES);
    sh('echo mine >"$(printf \'caf\\351\')"');
    await (await agent('git clean -qfd; echo new >"$(printf \'n\\351\')"')).land();
    expect(sh('cat caf*; git show --format= --name-only')).toBe('mine\n"n\\351"');
  });
});

describe('odd repositories', () => {
  test.each(['land', 'park'] as const)('Work can %s before the first commit', async (fate) => {
    const { sh, agent, names } = repository(null);
    sh('echo mine >staged; git add staged; echo mine >loose');
    await (await agent(`${WORK}; git add -A; git commit -qm all`))[fate]();
    expect(names('log --all --format= --name-only')).toEqual(['feature']);
    expect(sh('git status --porcelain')).toBe('A  staged\n?? loose');
  });

  test.each(['land', 'park'] as const)('Files with odd names can %s', async (fate) => {
    const ODD = [' two  spaces ', '-rf', '*', ':(top)x', 'line\nbreak', 'tab\t"q"\\', '日本語', '# branch.oid x'];
    const named = (suffix: string, text: string) => Object.fromEntries(ODD.map((name) => [name + suffix, text]));
    const { root, sh, agent, names, read } = repository({ ...named('', 'old'), ...named('.mine', 'old') });
    sh('git tag first');
    write(root, named('.mine', 'mine'));
    await (await agent(`cp -R ${scratch(named('', 'new'))}/. .; git commit -qam all`))[fate]();
    expect(names(TOUCHED)).toEqual(fate === 'land' ? [...ODD].sort() : []);
    for (const name of ODD)
      expect([read(name), read(`${name}.mine`)]).toEqual([fate === 'land' ? 'new' : 'old', 'mine']);
  });

  test('The index.lock of a killed git is removed', async () => {
    const { agent, names } = repository({ a: '' });
    await (await agent(`${WORK}; touch .git/index.lock`)).land();
    expect(names('ls-files')).toEqual(['a', 'feature']);
  });

  test('The index.lock of a live git is waited for', async () => {
    const { root, sh, workDir } = repository(FILES);
    const env = { ...ENV, GIT_EDITOR: 'read line; echo mine >' };
    sh('echo mine >edited');
    const user = spawn('git', ['commit', '-qa'], { cwd: root, env, stdio: ['pipe', 'ignore', 'ignore'] });
    await until(() => existsSync(join(root, '.git/index.lock')));
    const unlocked = unlock(workDir);
    user.stdin.end('\n');
    await unlocked;
    expect(sh('git log -1 --format=%s; git status --porcelain')).toBe('mine');
  });

  test("From a subfolder the repository is found, and the user's work above it is safe", async () => {
    const { root, sh, agent, names } = repository({ 'app/a': '', 'other/b': '' });
    expect(await findRepository(join(root, 'app'), ENV)).toMatchObject({
      root,
      gitDir: join(root, '.git'),
      branch: 'main',
    });
    sh('git tag first; echo mine >other/b');
    await (await agent(`cd app; ${WORK}; git add -A; git commit -qm all`)).land();
    expect([names(TOUCHED), sh('git status --porcelain')]).toEqual([['app/feature'], ' M other/b']);
  });

  test('No repository is told from a broken one', async () => {
    const dir = scratch();
    expect([await findRepository(dir, ENV), listNames(dir)]).toEqual([null, []]);
    await expect(findRepository(scratch({ '.git': 'gitdir: gone' }), ENV)).rejects.toThrow('git cannot read');
  });
});
