// A build from the plan of each other tool, found without being named.
import { expect, test } from '@jest/globals';
import { Machine } from '../support/machine.js';
import { CHECK, Project } from '../support/project.js';
import { build } from '../support/steps.js';
import { inTerminal } from '../support/terminal.js';
import { TOOLS } from '../tasks/other-tools.js';

/** Marks the task as the prompt says, with none of the product's readers. */
const MARK = String.raw`
const fs = require('node:fs');
const prompt = fs.readFileSync(process.argv[2], 'utf8');
const [, status, own] = /Set .(status: .*?). at the top of (.*\.md)/.exec(prompt) ?? [];
const file = own ?? process.env.RALPH_TASK_FILE;
const lines = fs.readFileSync(file, 'utf8').split('\n');
const start = own ? 0 : /line (\d+) of/.exec(prompt)[1] - 1;
const wanted = status ?? /Set .("?\w+"?: ?[\w"]+). /.exec(prompt)?.[1];
const old = wanted ? new RegExp(wanted.split(':')[0] + ': ?(?:To Do|[\\w"]+)') : /\[ \]/;
for (let times = prompt.includes('every box') ? 2 : 1; times > 0; times--) {
  const at = lines.findIndex((line, index) => index >= start && old.test(line));
  lines[at] = lines[at].replace(old, wanted ?? '[x]');
}
fs.writeFileSync(file, lines.join('\n'));
`;

const machine = new Machine();
const items = (done: boolean) => ['List the books', 'Lend a book'].map((title) => ({ title, done }));
const COMMON = { 'check.sh': CHECK, 'mark.cjs': MARK, 'ralph.toml': 'validate = "sh check.sh"\n' };
const AGENT = 'work; node mark.cjs "$PROMPT"';
const toolNamed = (name: string) => TOOLS.find((tool) => tool.name === name)!;

function expectFinished(project: Project, files: object, calls: number): void {
  expect(project.calls()).toHaveLength(calls);
  for (const [path, text] of Object.entries(files)) expect(project.read(path)).toBe(text);
}

test.each(TOOLS)('$name is built with one call and one commit for each task', async (tool) => {
  const project = new Project(machine, { files: { ...COMMON, ...tool.write(items(false)) }, agent: AGENT });
  expect(await build(project)).toMatchObject({ exitCode: 0, outcome: 'complete' });
  expectFinished(project, tool.write(items(true)), 2);
  expect(project.commits()).toHaveLength(2);
  expect(project.git('status', '--porcelain')).toBe('');
});

test('a parent costs no call, and is ticked with its last subtask', async () => {
  const { file } = toolNamed('Kiro');
  const text = '- [ ] 1. Books\n  - [ ] 1.1 List them\n  - [ ] 1.2 Search them\n';
  const project = new Project(machine, { files: { ...COMMON, [file]: text }, agent: AGENT });
  expect(await build(project)).toMatchObject({ outcome: 'complete' });
  expectFinished(project, { [file]: text.replaceAll('[ ]', '[x]') }, 2);
});

test('rejected work leaves a task of Backlog.md open', async () => {
  const files = toolNamed('Backlog.md').write(items(false));
  const project = new Project(machine, { files: { ...COMMON, ...files }, agent: `${AGENT}; touch broken` });
  await build(project, { 'max-iterations': 1 });
  expectFinished(project, files, 1);
});

test('with several plans, a pipe gets the list and a terminal a choice', async () => {
  const files = { ...toolNamed('Kiro').write(items(false)), 'TODO.md': '- [ ] Renew\n' };
  const project = new Project(machine, { files });
  const { exitCode, stderr } = await project.cli(['tasks']);
  expect(exitCode).toBe(1);
  expect(stderr).toContain('.kiro/specs/loans/tasks.md, TODO.md');

  const terminal = inTerminal(project, '"$RALPH" tasks');
  for (const answer of ['7', '2']) {
    await terminal.shows('Which one?');
    terminal.type(`${answer}\n`);
  }
  await terminal.shows('Renew (next)');
  expect(await terminal.exitCode()).toBe(0);
});
test("lanes follow Task Master's current tag, which git does not know", async () => {
  const tool = toolNamed('Task Master');
  const chained = (done: boolean) => {
    const files = tool.write(items(done));
    return { ...files, [tool.file]: String(files[tool.file]).replace('"id": 2,', '"id": 2, "dependencies": [1],') };
  };
  const files = { ...COMMON, ...chained(false), '.gitignore': 'state.json\n' };
  const project = new Project(machine, { files, agent: AGENT });
  expect(await build(project, { parallel: 2 })).toMatchObject({ outcome: 'complete' });
  expectFinished(project, chained(true), 2);
});

test('the files of Backlog.md are marked side by side in lanes', async () => {
  const tool = toolNamed('Backlog.md');
  const project = new Project(machine, { files: { ...COMMON, ...tool.write(items(false)) }, agent: AGENT });
  expect(await build(project, { parallel: 2 })).toMatchObject({ outcome: 'complete' });
  expectFinished(project, tool.write(items(true)), 2);
  expect(project.git('status', '--porcelain')).toBe('');
});
