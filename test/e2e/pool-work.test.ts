// Whatever a lane can do, it can do on a host.
import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { execaSync } from 'execa';
import { Machine } from '../support/machine.js';
import { Pool, type Host } from '../support/pool.js';

const pool = new Pool(Machine.shared());
let started: Promise<Host> | undefined;
const host = () => (started ??= pool.host('a', { slots: 2, env: { SERVICE_TOKEN: 'only-the-host-knows' } }));

test('a rejected task goes on from its work, and tests, scenarios, reviews and artifacts all work on a host', async () => {
  const agent = `case $RALPH_ROLE in
    test) printf '#!/bin/sh\\ntest -e one.txt\\n' >"$RALPH_SCENARIOS/has-one" ;;
    review) test -e one.txt && echo '<review>PASS</review>' ;;
    *) if [ -e broken ]; then rm broken; else work; touch broken; fi
       echo "A note from $HOST." >>progress.txt; echo "seen with $SERVICE_TOKEN" >"$RALPH_ARTIFACTS/seen.txt"; tick ;;
  esac`;
  const project = pool.project({ tasks: ['one'], agent, files: { '.gitignore': 'set-up\n' } });
  await host();
  const ended = await project.start(
    'build',
    '--review',
    '--acceptance',
    '--setup',
    'touch set-up',
    '--validate',
    'test -e set-up && sh check.sh',
  );
  expect(ended).toMatchObject({ exitCode: 0, evidence: { proven: 1 }, flags: 0, warnings: [] });
  expect(ended.recent.map(({ verdict }) => verdict)).toEqual(['rejected', 'done']);
  expect(
    project
      .calls()
      .map(({ role }) => role)
      .sort(),
  ).toEqual(['review', 'test', 'work', 'work']);
  expect(new Set(project.callHosts())).toEqual(new Set(['a']));
  expect(project.calls().findLast(({ role }) => role === 'work').prompt).toContain('FAIL: expected 4, got 5');
  expect(project.read('progress.txt')).toContain('A note from a.');
  const [artifact] = (await project.json('report')).work[0].iterations[1].artifacts;
  expect(readFileSync(artifact.path, 'utf8')).toBe('seen with ***\n');
});

test('a secret that an agent writes never reaches the remote, and a large log travels by the remote and leaves it', async () => {
  const token = ['ghp', 'wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx'].join('_');
  const agent = `head -c 600000 /dev/urandom | base64
    if [ -e key.js ]; then echo 'export {};' >key.js; else echo "const key = '${token}';" >key.js; echo ${token} >key.txt; fi; tick`;
  const project = pool.project({ tasks: ['one'], agent });
  await host();
  const ended = await project.start('build');
  expect(ended.recent.map(({ verdict }) => verdict)).toEqual(['rejected', 'done']);
  expect(ended.recent[0].summary).toContain('key.js');
  const objects = execaSync('git', ['cat-file', '--batch-all-objects', '--batch'], { cwd: project.remote }).stdout;
  expect([objects.includes("const key = '***'"), objects.includes(token)]).toEqual([true, false]);
  expect((await project.cli(['logs', '--raw'])).stdout.length).toBeGreaterThan(1_600_000);
  expect(project.remoteRefs()).toEqual([]);
});

test('a project in a folder of its repository gets its packages installed on the host, and a STOP file there is obeyed', async () => {
  const lock = '{ "name": "app", "lockfileVersion": 3, "packages": { "": { "name": "app" } } }';
  const files = {
    '.gitignore': 'node_modules\n',
    'app/PLAN.md': '- [ ] one\n- [ ] two\n',
    'app/package.json': '{ "name": "app" }',
    'app/package-lock.json': lock,
    'app/node_modules/tool/index.js': '',
  };
  const project = pool.project({ files, agent: 'work; tick; echo enough >STOP' });
  await (await host()).machine.standIn('npm', '[ "$1" = ci ] && mkdir -p node_modules/tool');
  const args = ['start', 'build', '--validate', 'test -d node_modules/tool'];
  const { exitCode, stdout, stderr } = await project.cli(args, { cwd: `${project.dir}/app` });
  expect(stderr).toContain('Hosts set up their worktrees with `npm ci`.');
  expect([exitCode, stdout]).toEqual([6, expect.stringContaining('Stopped by the STOP file: enough')]);
  expect(project.read('app/one.txt')).toBe('one\n');
});
