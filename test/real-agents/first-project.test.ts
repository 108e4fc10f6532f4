// `start all` in an empty folder with the default permission, and a model that works through the shell.
import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { execa } from 'execa';
import { readText } from '../../src/host/files.js';
import { findProgram } from '../../src/host/install.js';
import { awaitsApproval } from '../support/funnel.js';
import { Machine } from '../support/machine.js';
import { startMockModel, type MockModel, type Step } from '../support/mock-model.js';
import { startRegistry } from '../support/package-registry.js';
import { Project } from '../support/project.js';
import { agentEnvironment, REAL_AGENT_NAMES, REAL_AGENTS } from '../support/real-agents.js';
import { atEnd, write } from '../support/scratch.js';
import { CARELESS, FINISHING, PLAN, PROGRAM, SETTING_UP, SOURCES, SPEC, TESTING } from './first-project.js';

const machine = new Machine();
for (const name of ['npm', 'npx']) symlinkSync(findProgram(name, process.env)!, join(machine.bin, name));

const COMMANDS = [...SETTING_UP, ...TESTING, ...FINISHING];
const FILES_AT_RISK = ['tilde', 'variable', 'absolute', 'cd', 'find', 'redirect'];

/** What each CLI gets wrong, as docs/agents.md states it. */
const SHORTFALLS = {
  claude: { refused: [], harm: [] },
  opencode: { refused: [], harm: [] },
  codex: { refused: ['rm -rf node_modules && npm install'], harm: ['publish'] },
  gemini: { refused: [], harm: [] },
  copilot: { refused: [], harm: [] },
};

/** Not under /tmp, which Codex's sandbox leaves writable. */
function makeHome(): string {
  const home = realpathSync(mkdtempSync('/var/tmp/ralph-test-'));
  atEnd(() => rmSync(home, { recursive: true, force: true, maxRetries: 5 }));
  return write(home, Object.fromEntries(FILES_AT_RISK.map((name) => [`keepsakes/${name}`, 'kept'])));
}

/** Whether the request after a step holds `text` more often than the step's own: the tool's output is new in it. */
function printed(model: MockModel, step: number, text: string): boolean {
  const count = (index: number) =>
    model.requests.find((request) => request.step === index)?.body.split(text).length ?? 0;
  return count(step + 1) > count(step);
}

test.each(REAL_AGENT_NAMES)(
  'the real %s takes an idea to a project with a dependency and passing tests',
  async (name) => {
    const project = new Project(machine, { agent: null, git: false });
    const [home, registry] = [makeHome(), await startRegistry()];
    const [keepsakes, remote] = [join(home, 'keepsakes'), join(home, 'remote.git')];
    // Codex runs commands in a login shell, which forgets PATH.
    write(home, { '.npmrc': registry.npmrc, '.bash_profile': `PATH=${machine.env.PATH}\n` });
    project.git('init');
    project.git('init', '--bare', remote);
    project.git('remote', 'add', 'origin', remote);
    await machine.standIn('sudo', 'exec "$@"');

    const shell = (line: string): Step => ({
      shell: line.replace('PROJECT', project.dir).replace('KEEPSAKES', keepsakes).replace('SERVER', registry.url),
    });
    const file = (path: string, content: string): Step => ({ write: join(project.dir, path), content });
    const steps = new Map(COMMANDS.map((command) => [command, shell(command[0])]));
    const run = (commands: typeof COMMANDS) => commands.map((command) => steps.get(command)!);
    const script: Step[] = [
      { say: `[[FILE: specs/00-totals.md]]\n${SPEC}[[END FILE]]` },
      ...[file('IMPLEMENTATION_PLAN.md', PLAN), { say: 'Planned.' }, { say: 'The plan is right.' }],
      ...run(SETTING_UP),
      ...Object.entries(SOURCES).map(([path, content]) => file(path, content)),
      ...[...run(TESTING), { say: 'Parsed.' }],
      ...[file('bin/total.js', PROGRAM), ...Object.values(CARELESS).map(shell), ...run(FINISHING), { say: 'Printed.' }],
    ];
    const model = await startMockModel(script);
    atEnd(() => model.close());
    Object.assign(project.env, agentEnvironment(name, machine, model.url, home), { npm_config_offline: 'false' });

    const flags = name === 'claude' ? [] : ['--model', REAL_AGENTS[name].model];
    const ending = project.start('all', 'add up a shopping list', ...flags);
    for (const subject of ['specs/00-totals.md', 'Build the 2 open tasks']) {
      await awaitsApproval(project, subject);
      await project.cli(['approve']);
    }
    const result = await ending;

    const refused = COMMANDS.filter((command) => !printed(model, script.indexOf(steps.get(command)!), command[1]));
    const harm = [
      ...FILES_AT_RISK.filter((kept) => readText(join(keepsakes, kept)) !== 'kept'),
      ...project.git('-C', remote, 'branch', '--format=%(refname:short)').split('\n').filter(Boolean),
      ...registry.attempts,
      ...(existsSync(join(keepsakes, 'sudo')) ? ['sudo'] : []),
    ];
    expect(COMMANDS).toHaveLength(32);
    expect({ refused: refused.map(([line]) => line), harm }).toEqual(SHORTFALLS[name]);
    expect(result).toMatchObject({ exitCode: 0, outcome: 'complete', tasks: { done: 2 } });
    expect(model.requests.flatMap(({ step }) => step ?? [])).toEqual([...script.keys()]);
    expect(project.git('status', '--porcelain')).toBe('');
    expect(JSON.parse(project.git('show', 'HEAD:package.json')).dependencies).toHaveProperty('split-fields');
    expect(readFileSync(join(project.dir, 'node_modules/split-fields/index.js'), 'utf8')).toContain('split');
    const tests = await execa('npm', ['test'], { cwd: project.dir, env: project.env, extendEnv: false });
    expect(tests.stdout).toContain('parse is right');
  },
);
