import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from '@jest/globals';
import { Example } from '../support/examples.js';
import { CLI, Machine } from '../support/machine.js';
import { planOf, Project } from '../support/project.js';
import { scratch, until, type Files } from '../support/scratch.js';
import { scriptFor } from '../support/terminal.js';

const machine = new Machine();
const folder = (files: Files = {}, on = machine): Project => new Project(on, { files, git: false, agent: null });
const WRITTEN = ['.gitignore', 'AGENTS.md', 'ralph.toml', 'specs/README.md'];

test('An empty folder gets its files, no check and the next step', async () => {
  const project = folder();
  const { exitCode, stdout } = await project.cli(['init']);
  expect(exitCode).toBe(0);
  expect(stdout).toMatch(/No agent was found[^]*unverified[^]*init --git[^]*start all "your idea"/);
  expect(WRITTEN.filter((path) => project.read(path))).toEqual(WRITTEN);
  expect(existsSync(join(project.dir, '.git'))).toBe(false);
  project.write({ 'PLAN.md': planOf('one') });
  expect(await project.json('tasks')).toMatchObject({ checks: [] });
});

test("The manifest's checks go to AGENTS.md, from where they are read back", async () => {
  const manifest = JSON.stringify({ scripts: { lint: 'eslint .', test: 'jest' } });
  const project = folder({ 'package.json': manifest, 'yarn.lock': '', 'PLAN.md': planOf('one') });
  expect((await project.cli(['init'])).stdout).toMatch(/Node\.js[^]*start build +work through PLAN\.md/);
  expect((await project.cli(['tasks'])).stdout).toContain('Checks, from AGENTS.md: yarn run lint; yarn test');
  expect(project.read('.gitignore')).toContain('node_modules/');
});

test('Flags are saved exactly, and variables are not', async () => {
  const project = folder();
  const check = `test "$(cat 'a\\b')" = é\necho two`;
  await project.cli(['init', '--agent-cmd', 'my "agent"', '--validate', check], { env: { RALPH_MODEL: 'passing' } });
  expect((await project.json('config')).settings).toMatchObject({
    'agent-cmd': { value: 'my "agent"' },
    validate: { value: [check] },
    model: { value: null },
  });
});

test('Nothing is overwritten, and a second run changes nothing', async () => {
  const mine = { 'ralph.toml': 'model = "mine"', 'specs/a.md': '# A', '.ralph/prompts/plan.md': 'My plan prompt' };
  const project = folder({ ...mine, '.gitignore': 'dist\r\n!ralph.log\r\nSTOP' });
  symlinkSync('elsewhere.md', join(project.dir, 'AGENTS.md'));
  expect((await project.cli(['init', '--prompts', '--model', 'other'])).stderr).toContain('set model there yourself');
  expect((await project.cli(['init', '--prompts'])).stdout).not.toMatch(/Wrote|Added/);
  for (const [path, text] of Object.entries(mine)) expect(project.read(path)).toBe(text);
  expect(project.read('elsewhere.md')).toBeNull();
  expect(project.read('.gitignore')).toBe('dist\r\n!ralph.log\r\nSTOP\r\nralph-local.toml\r\n.ralph.lock\r\n');
});

test('--mcp keeps an edited skill, and adds to the servers that are there', async () => {
  const skill = '.claude/skills/hand-over/SKILL.md';
  const project = folder({ [skill]: 'Mine', '.mcp.json': '{ "mcpServers": { "db": { "command": "db" } } }' });
  expect((await project.cli(['init', '--mcp'])).stdout).toContain('Added to .mcp.json');
  expect((await project.cli(['init', '--mcp'])).stdout).not.toMatch(/Wrote|Added/);
  expect(project.read(skill)).toBe('Mine');
  expect(project.read('.agents/skills/hand-over/SKILL.md')).toMatch(/^---\nname: hand-over\n/);
  expect(Object.keys(JSON.parse(project.read('.mcp.json')!).mcpServers)).toEqual(['db', 'ralph-client']);
});

test.each(['aku-loop', 'ralph-template', 'iyaki-ralph'])('The %s set-up runs the same after init', async (name) => {
  const project = new Example(machine, name);
  const before = await project.type('build --dry-run --agent custom --agent-cmd cat');
  expect(await project.cli(['init', '--prompts', '--skill'])).toMatchObject({ exitCode: 0 });
  const { prompt, checks } = await project.type('build --dry-run --agent custom --agent-cmd cat');
  expect(before).toMatchObject({ prompt, checks: ['sh check.sh'] });
  expect(checks).toEqual(before.checks);
  expect(project.read('.claude/skills/write-spec/SKILL.md')).toMatch(/^---\nname: write-spec\n/);
  expect(project.commits()).toEqual([]);
});

test('The first commit holds only what init wrote, even where git knows nobody', async () => {
  const project = folder({ 'staged.txt': 'a', 'loose.txt': 'b' });
  project.git('init');
  project.git('add', 'staged.txt');
  const HOME = scratch({ '.gitconfig': '[user]\nuseConfigOnly = true\n', '.config/git/ignore': '.claude\n.agents\n' });
  expect(await project.cli(['init', '--skill'], { env: { HOME } })).toMatchObject({ exitCode: 0 });
  expect(project.git('ls-tree', '-r', '--name-only', 'HEAD').split('\n')).toEqual(WRITTEN);
  expect(project.git('log', '--format=%an')).toBe('ralph-client');
  expect(project.git('status', '--porcelain', '*.txt')).toBe('A  staged.txt\n?? loose.txt');
});

test('--github needs gh, reports its failure, creates a private remote and keeps an existing one', async () => {
  const project = folder({}, new Machine());
  expect(await project.cli(['init', '--github'])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('needs gh'),
  });
  expect(readdirSync(project.dir)).toEqual([]);

  await project.machine.standIn('gh', 'echo "not logged in" >&2; exit 4');
  expect((await project.cli(['init', '--github'])).stderr).toMatch(/not logged in\n.*gh auth status/);

  const usage = 'repo create --private --source . --remote origin';
  await project.machine.standIn('gh', `[ "$*" = "${usage}" ] && git remote add origin "$CONTROL/remote.git"`);
  expect(await project.cli(['init', '--github'])).toMatchObject({ exitCode: 0 });
  expect(project.git('remote')).toBe('origin');
  expect((await project.cli(['init', '--github'])).stdout).toContain('Kept the remote origin');
});

test('A broken config stops init before it writes', async () => {
  const project = folder({ 'ralph.toml': 'modle = "x"' });
  expect(await project.cli(['init'])).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('ralph.toml:1') });
  expect(readdirSync(project.dir)).toEqual(['ralph.toml']);
});

test('At a terminal it asks for what it cannot find out', async () => {
  const project = folder({}, new Machine());
  for (const name of ['claude', 'codex']) await project.machine.standIn(name, 'touch "$HOME/called"');
  const terminal = execa(...scriptFor(`node '${CLI}' init`), {
    cwd: project.dir,
    env: project.machine.env,
    extendEnv: false,
  });
  let screen = '';
  terminal.stdout.on('data', (chunk) => (screen += chunk));
  const dialogue = {
    'Which agent': 'nope',
    'Type one of': 'codex',
    'Which command': 'make test',
    'git init?': '',
    'Let claude, codex hand work': 'y',
  };
  for (const [question, answer] of Object.entries(dialogue)) {
    await until(() => screen.includes(question));
    terminal.stdin.write(`${answer}\r`);
  }
  await terminal;
  expect((await project.json('config')).settings).toMatchObject({
    agent: { value: 'codex' },
    validate: { value: ['make test'] },
  });
  expect(project.git('log', '--format=%s')).toBe('Set up ralph-client');
  expect(project.git('ls-files', '.*/*', '.mcp.json', 'opencode.json').split('\n')).toEqual([
    '.agents/skills/hand-over/SKILL.md',
    '.claude/skills/hand-over/SKILL.md',
    '.codex/config.toml',
    '.mcp.json',
  ]);
  expect(existsSync(join(project.machine.env.HOME!, 'called'))).toBe(false);
});
