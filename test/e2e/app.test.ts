// The app from the command line: how it is named, and that it ends with its run.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { Machine } from '../support/machine.js';
import { planOf, Project } from '../support/project.js';
import { until } from '../support/scratch.js';
import { START, WEB_APP } from '../support/web-app.js';

const machine = Machine.shared();

test("the planner's App section joins a committed AGENTS.md, is used with no flag, and lands with the first task", async () => {
  const agent = `if [ $RALPH_PHASE = plan ]; then
      printf '%s' '${planOf('one')}' >"$RALPH_TASK_FILE"
      printf '# Rewritten\\n\\n## App\\n\\n- Start: \`${START}\`\\n- Paths: \`/books\`\\n' >AGENTS.md
    else work; tick; echo 'A lesson.' >>AGENTS.md; fi`;
  const files = {
    ...WEB_APP,
    'specs/00-books.md': '# Books\n',
    'AGENTS.md': '# Mine\n',
    'ralph.toml': 'validate = "true"',
  };
  const project = new Project(machine, { files, agent });
  expect(await project.run('all', '--yes')).toMatchObject({ exitCode: 0, evidence: { checked: 1 }, warnings: [] });
  expect(project.git('show', 'HEAD:AGENTS.md')).toBe(
    `# Mine\n\n## App\n\n- Start: \`${START}\`\n- Paths: \`/books\`\nA lesson.`,
  );
  expect(project.git('status', '--porcelain')).toBe('');
  expect((await project.cli(['report'])).stdout).toContain('The app ran with no error: /books answered 200.');
});

test('an app that is being tried goes on through a crash of the worker, and ends with `stop --now`', async () => {
  const own = new Machine();
  const app = `if [ -e one.txt ]; then echo $$ >>"$CONTROL/app"; trap '' TERM INT; exec sleep 600; fi; ${START}`;
  const project = new Project(own, { tasks: ['one'], files: WEB_APP });
  const ending = project.start('build', '--app', app, '--app-path', '/books');
  await until(() => existsSync(join(project.control, 'app')));
  const { workerPid } = await own.runtime();
  process.kill(workerPid, 'SIGKILL');
  await until(async () => ![null, workerPid].includes((await own.runtime()).workerPid));
  expect(own.processes(/BROWSER=none/)).toHaveLength(1);
  await project.cli(['stop', '--now']);
  expect(await ending).toMatchObject({ outcome: 'stopped', tasks: { done: 0 } });
  expect(own.processes(/BROWSER=none/)).toEqual([]);
});

test.each([
  [['--app', 'no-such-server --port $PORT'], 1, '--app needs no-such-server, which is not on PATH.'],
  [['--app', START, '--app-path', 'http://example.com/'], 2, 'a path that starts with one /'],
  [['--app-path', '/books'], 2, '--app-path needs an app.'],
])('%j is refused before any call', async (flags, exitCode, said) => {
  const project = new Project(machine, { tasks: ['one'] });
  expect(await project.start('build', ...flags)).toEqual({ exitCode, stderr: expect.stringContaining(said) });
});
