// `--app`: the product is started and looked at, with no model.
import { readFile } from 'node:fs/promises';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { embedPictures } from '../../src/run/report/artifacts.js';
import { collectReport } from '../../src/run/report/collect.js';
import { reportHtml } from '../../src/run/report/html.js';
import { collectInbox } from '../../src/run/report/inbox.js';
import { callStep } from '../../src/run/steps/call/index.js';
import { Machine } from '../support/machine.js';
import { Project, type ProjectOptions } from '../support/project.js';
import { build, openRun } from '../support/steps.js';
import { browserTest, START, WEB_APP } from '../support/web-app.js';

const machine = new Machine();
const api = { app: START, 'app-path': ['/books'] };

const projectWith = (agent: string, { files, ...options }: ProjectOptions = {}) =>
  new Project(machine, { tasks: ['one'], agent: `${agent}\ntick`, files: { ...WEB_APP, ...files }, ...options });

describe('in a browser', () => {
  browserTest(
    'an uncaught error and a missing file go back with the console, and a cut-off button is a flag',
    async () => {
      const project = projectWith(`git checkout index.html
      if [ $CALL = 1 ]; then edit 's/id="count"/id="total"/' index.html; echo '<img src="logo.png">' >>index.html
      else edit 's/<button>/<style>html, body { overflow: hidden }<\\/style><button style="margin-left: 500px">/' index.html; fi`);
      const { run, toEnd } = await openRun(project, { app: START });
      const { recent, exitCode } = await toEnd();
      expect([exitCode, ...recent.map(({ verdict }) => verdict)]).toEqual([0, 'rejected', 'done']);
      const { prompt } = project.calls()[1]!;
      expect(prompt).toContain("- /: Uncaught TypeError: Cannot set properties of null (setting 'textContent')");
      expect(prompt).toContain('- /: GET /logo.png answered 404');
      expect(prompt).toMatch(/The browser's console:[^]*at \/:4:\d+/);
      expect(project.git('log', '-1', '--format=%(trailers:key=Ralph-Flag,unfold)')).toMatch(
        /On a phone, \/ .*cuts off "Add"\.\n$/,
      );

      const report = collectReport(run.ref);
      const { artifacts, shown } = report.work[0]!.iterations[1]!;
      expect(shown.at(-1)).toBe('The app ran with no error: / loaded in a browser.');
      expect(artifacts.map(({ source, name }) => `${source} ${name}`)).toEqual(
        ['before', 'after'].flatMap((source) => [`${source} home-desktop.png`, `${source} home-phone.png`]),
      );
      const pictures = await embedPictures(report, (path) => readFile(path, 'base64'));
      expect(reportHtml(report, pictures)).toMatch(
        /<img src="data:image\/png;base64,iVBOR[^"]+" alt="home-phone.png \(after\)">/,
      );
      expect(await collectInbox([run.ref.loop])).toMatchObject([{ kind: 'flag', artifacts, shown }]);
      expect(machine.processes()).toEqual([]);
    },
  );

  test('that is missing is said once, with the remedy, and costs no call', async () => {
    const project = projectWith('work', { tasks: ['one', 'two'], env: { CHROME_PATH: '/no/chrome' } });
    expect(await build(project, { app: START })).toMatchObject({
      exitCode: 0,
      iterations: 2,
      intro: [],
      warnings: [expect.stringMatching(/^No Chrome or Chromium was found, .* set CHROME_PATH/)],
    });
  });
});

describe('by HTTP', () => {
  test.each([
    ['dies as it starts', `echo 'throw new Error("no database")' >server.js`, 'It said: Error: no database'],
    ['answers with a 5xx', 'echo books >fails', "GET /books answered 500\n\nThe server's log:\nno such table: books"],
    ['has lost a path', 'rm books', '- GET /books answered 404'],
    ['dies in use', `edit 's/const file/process.exit(3); const file/' server.js`, 'while it was in use (exit 3)'],
  ])('a server that %s goes back to the agent', async (_, harm, told) => {
    const agent = `if [ $CALL = 1 ]; then ${harm}; else git checkout server.js books; rm -f fails; work; fi`;
    const project = projectWith(agent, { env: { CHROME_PATH: '/no/chrome' } });
    expect(await build(project, api)).toMatchObject({ exitCode: 0, iterations: 2, warnings: [] });
    expect(project.calls()[1]!.prompt).toContain(told);
    expect(machine.processes()).toEqual([]);
  });

  test('a crash is told as one, though a second server of the command lives on', async () => {
    const agent = `if [ $CALL = 1 ]; then echo 'process.exit(3)' >server.js; else git checkout server.js; work; fi`;
    const project = projectWith(agent);
    expect(await build(project, { ...api, app: `sleep 600 & ${START}` })).toMatchObject({ exitCode: 0, iterations: 2 });
    expect(project.calls()[1]!.prompt).toContain('(exit 3)');
    expect(machine.processes()).toEqual([]);
  });

  test('neither a fault that the base had nor one that does not come again is held against the work', async () => {
    const once = `echo 'require("fs").mkdirSync(process.env.CONTROL + "/once", { recursive: true }) && process.exit(1)' >>server.js`;
    expect(await build(projectWith(once), api)).toMatchObject({ exitCode: 0, iterations: 1 });
    const broken = projectWith('work', { files: { 'server.js': 'throw new Error("no database")' } });
    expect(await build(broken, api)).toMatchObject({
      exitCode: 0,
      iterations: 1,
      intro: [expect.stringContaining('The app before any work')],
      warnings: [expect.stringMatching(/^No work was tried in the app\..*no database/)],
    });
  });

  test.each([
    ['in place', {}, { 'check-in-place': true }],
    ['without git', { git: false }, {}],
  ])('it is tried %s too', async (_, options, flags) => {
    const project = projectWith('if [ $CALL = 1 ]; then mv books lost; else mv lost books; work; fi', options);
    expect(await build(project, { ...api, ...flags })).toMatchObject({ exitCode: 0, iterations: 2 });
  });

  test('two tasks that break it only together get one repair', async () => {
    const server = `${WEB_APP['server.js']}if (existsSync('one.txt') && existsSync('two.txt') && !existsSync('mended')) throw new Error('clash');`;
    const agent = 'if grep -q clash "$PROMPT"; then touch mended; exit; fi; work';
    const project = projectWith(agent, { tasks: ['one', 'two'], files: { 'server.js': server } });
    const { assign, complete, toEnd } = await openRun(project, { ...api, parallel: 2 });
    const lanes = [await assign('one', 0), await assign('two', 1)];
    for (const lane of lanes) await callStep(lane);
    for (const lane of lanes) await complete(lane);
    expect(await toEnd()).toMatchObject({ exitCode: 0, iterations: 3 });
    expect(project.git('ls-files', 'mended')).toBe('mended');
  });
});

test('a command in AGENTS.md is found, spares the tasks before the server, and no agent can change it later', async () => {
  const files = { 'AGENTS.md': '## App\n\n- Start: `node main.js`\n- Paths: `/books`\n' };
  const agent = `case $CALL in 1) work;; 2) echo 'syntax error' >main.js;; 3) cp server.js main.js;;
    4) edit 's/main.js/server.js/' AGENTS.md; rm main.js;; 5) git checkout main.js;; esac`;
  const { recent } = await build(projectWith(agent, { tasks: ['one', 'two', 'three'], files }));
  expect(recent.map(({ verdict }) => verdict)).toEqual(['done', 'rejected', 'done', 'rejected', 'done']);
});

test.each([
  ['develop', 'develop'],
  ['edit', 'read'],
])('under %s, the reviewer and the auditor have %s', async (permission, expected) => {
  const agent = `[ $RALPH_ROLE = work ] || { echo "$RALPH_AGENT_PERMISSION" >>"$CONTROL/had"; touch stray; echo '<review>pass</review><audit>pass</audit>'; exit; }; work`;
  const project = projectWith(agent);
  expect(await build(project, { ...api, permission, review: true, audit: true })).toMatchObject({ exitCode: 0 });
  expect(readFileSync(join(project.control, 'had'), 'utf8')).toBe(`${expected}\n${expected}\n`);
  expect(project.calls().map(({ prompt }) => prompt.includes('bridges/app/main.js'))).toEqual(
    Array(3).fill(expected === 'develop'),
  );
  expect(project.git('status', '--porcelain')).toBe('');
});
