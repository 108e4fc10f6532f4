import { describe, expect, test } from '@jest/globals';
import { GitHub, machineWith } from './services/github/index.js';
import { kill } from './kills.js';

describe.each(['current', 'debian'] as const)('--pr with the %s gh', (gh) => {
  const machine = machineWith(gh);

  test('two nights on a default branch called dev make one request, which keeps flags, links and what people wrote', async () => {
    const github = new GitHub();
    const files = { 'PLAN.md': '- [ ] one\n  This fixes #12.\n- [ ] two\n', 'old.test.js': 'test("a", () => {});\n' };
    const agent = 'work; tick; if [ $CALL = 1 ]; then rm old.test.js; fi';
    const project = github.project(machine, { tasks: [], files, agent }, 'dev');
    const strangers = github.addPull({
      title: 'Mine',
      body: 'Mine',
      owner: 'stranger',
      head: 'ralph/dev',
      base: 'dev',
    });
    github.server.afterWrite = (name) => name === 'openPull' && kill(machine, 'worker');

    expect(await project.start('build', '1', '--pr')).toMatchObject({ pullRequest: expect.stringMatching(/pull\/2$/) });
    const pull = github.pulls[1];
    expect(pull).toMatchObject({ title: 'one', base: 'dev', head: 'ralph/dev' });
    pull.body = `Please look by Friday.\r\n\r\n${pull.body}\r\n\r\nThanks.`;
    expect(await project.start('build', '--pr')).toMatchObject({ exitCode: 0 });

    expect(pull.title).toBe('one, and 1 more change');
    expect(pull.body).toMatch(
      /^Please look by Friday[^]*\*\*2 \w+, \d flags?\*\*[^]*old\.test\.js[^]*- one[^]*- two[^]*Closes #12[^]*Thanks\.$/,
    );
    expect([github.pulls.length, strangers.body, github.repositories.git('log', '--format=%s', 'dev')]).toEqual([
      2,
      'Mine',
      'Start',
    ]);
  });

  test('from a fork, the request goes upstream with our head, and a title that a person wrote stays', async () => {
    const github = new GitHub();
    const project = github.project(machine, { tasks: ['one', 'two'] });
    project.git('remote', 'rename', 'origin', 'upstream');
    github.repositories.addRemote(project, 'origin', 'runner');
    github.addPull({ title: 'Theirs', body: '', owner: 'acme', head: 'ralph/main', base: 'main' });
    await project.start('build', '1', '--pr', '--worktree');
    github.pulls[1].title = 'Better words';
    expect(await project.start('build', '--pr', '--worktree')).toMatchObject({ exitCode: 0 });
    expect(github.pulls).toMatchObject([
      { title: 'Theirs', body: '' },
      { title: 'Better words', owner: 'runner', body: expect.stringContaining('- two') },
    ]);
  });

  test('a bad login, a base that was never pushed and a shared branch are refused before any call', async () => {
    const project = new GitHub().project(machine, { tasks: ['one'] });
    const refusal = async (args: string[], env = {}) => {
      const { exitCode, stdout, stderr } = await project.cli(['start', 'build', '--pr', ...args], { env });
      return `${exitCode} ${stdout} ${stderr}`;
    };
    expect(await refusal([], { GH_TOKEN: 'expired' })).toMatch(/^1 [^]*gh auth status/);
    expect(await refusal(['--branch', 'main'])).toMatch(/^2 [^]*straight to main/);
    project.git('switch', '--create', 'local');
    expect(await refusal(['--worktree'])).toMatch(/^1 [^]*its base, local, on origin/);
    expect(project.calls()).toEqual([]);
  });
});

describe('commit text in a request', () => {
  const machine = machineWith('current');

  test('holds no secret and no home folder, whatever characters are in or before them', async () => {
    const github = new GitHub();
    const secret = 'opening"middle\\closing';
    const project = github.project(machine, { tasks: ['one'], env: { MY_API_KEY: secret } });
    project.git('switch', '--create', 'ralph/main');
    const flag = `Ralph-Flag: saw ${secret}`;
    project.git('commit', '--allow-empty', '-m', `Try ${secret} in\t${machine.env.HOME}/app`, '-m', flag);
    project.git('switch', 'main');
    expect(await project.start('build', '--pr')).toMatchObject({ exitCode: 0 });
    expect(github.pulls[0].body.replaceAll('\\', '')).toMatch(/- saw \*\*\* [^]*- Try \*\*\* in ~\/app /);
  });
});
