import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { execaSync } from 'execa';
import { Machine } from '../support/machine.js';
import { testIf } from '../support/needs.js';
import { Project } from '../support/project.js';
import { START, WEB_APP } from '../support/web-app.js';

const machine = new Machine();
const possible = !execaSync('bwrap', ['--ro-bind', '/', '/', '--unshare-pid', '--proc', '/proc', 'true'], {
  reject: false,
}).failed;
const confined = testIf(possible, 'a bubblewrap that can make namespaces');

/** Notes in the checkout what a confined command could do. Every path is one of the test's own. */
const PROBE = `
for path in "$HOME/outside" .git/config .git/hooks/pre-push ralph.toml; do
  if (echo >>"$path") 2>/dev/null; then echo "wrote $path"; fi
done
if [ -e "$RALPH_HOME/host" ]; then echo "saw the home"; fi
rm "$(mktemp)" && echo "wrote a temporary file"
`;
// The usual scripted agent keeps notes outside the checkout, which it may not do here.
const AGENT =
  'sh probe.sh >"$RALPH_TASK_TITLE.txt"; sed -i "s/\\[ \\] $RALPH_TASK_TITLE/[x] $RALPH_TASK_TITLE/" PLAN.md';
const CHECK = 'test "$(sh probe.sh)" = "wrote a temporary file"';

async function expectConfined(on: Machine, ...flags: string[]): Promise<void> {
  const project = new Project(on, { tasks: ['one', 'two'], files: { 'probe.sh': PROBE } });
  const result = await project.start('build', '--sandbox', '--agent-cmd', AGENT, '--validate', CHECK, ...flags);
  expect(result).toMatchObject({ exitCode: 0, outcome: 'complete' });
  expect(project.commits().sort()).toEqual(['one', 'two']);
  expect(project.read('two.txt')).toBe('wrote a temporary file\n');
  expect(existsSync(join(on.env.HOME!, 'outside'))).toBe(false);
}

confined('the agent and the checks write only to the checkout, and see no RALPH_HOME (needs bubblewrap)', () =>
  expectConfined(machine),
);

confined('a scenario opens the app in a browser there, and the builder cannot find it (needs bubblewrap)', async () => {
  const scenario = `#!/usr/bin/env node
const { withPage } = await import(process.env.RALPH_BROWSER);
await withPage('/', (page) => page.getByRole('heading', { name: 'Counter' }).waitFor());\n`;
  const agent = `if [ $RALPH_ROLE = test ]; then cp scenario.txt "$RALPH_SCENARIOS/heading.mjs"; exit; fi
    sed -i 's/\\[ \\]/[x]/' PLAN.md; ls "$RALPH_ARTIFACTS/../.."`;
  const project = new Project(machine, { tasks: ['one'], files: { ...WEB_APP, 'scenario.txt': scenario } });
  const flags = ['--sandbox', '--acceptance', '--app', START, '--app-path', '/books', '--agent-cmd', agent];
  expect(await project.run('build', ...flags)).toMatchObject({ exitCode: 0, iterations: 1, flags: 0 });
  expect((await project.json('report')).work[0].iterations[0]).toMatchObject({
    closingMessage: 'scratch',
    artifacts: [{ name: 'heading.png' }],
  });
});

confined('that holds in worktrees, under a RALPH_HOME that is a symbolic link (needs bubblewrap)', async () => {
  const linked = new Machine();
  mkdirSync(join(linked.root, 'real'));
  symlinkSync(join(linked.root, 'real'), linked.home);
  await expectConfined(linked, '--parallel', '2');
});

test('without the flag, the same probe finds nothing in its way', async () => {
  const project = new Project(new Machine(), { tasks: ['one'], files: { 'probe.sh': PROBE } });
  await project.start('build', '--agent-cmd', AGENT);
  expect(project.read('one.txt')).toMatch(/outside.*config.*pre-push.*ralph.toml.*saw the home/s);
});

test('where bubblewrap is missing or cannot work, nothing starts', async () => {
  const other = new Machine();
  const project = new Project(other, { tasks: ['one'] });
  await other.standIn('git', `exec ${execaSync('which', ['git']).stdout} "$@"`);
  const missing = await project.cli(['start', 'build', '--sandbox'], { env: { PATH: other.bin } });
  expect(missing).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('needs Linux and bubblewrap') });
  await other.standIn('bwrap', 'echo "No permissions to create a namespace" >&2; exit 1');
  expect(await project.start('build', '--sandbox')).toEqual({
    exitCode: 1,
    stderr: expect.stringMatching(/--sandbox (cannot work.*No permissions|needs Linux)/),
  });
  expect(await other.runtime()).toMatchObject({ serverPid: null });
});
