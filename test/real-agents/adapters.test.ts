// Each adapter's command line and parser against its real CLI, with a scripted model.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, test } from '@jest/globals';
import { flagsToAllow } from '../../src/agents/permissions/index.js';
import type { AgentRequest } from '../../src/agents/types.js';
import { Machine } from '../support/machine.js';
import { Hold, startMockModel, type MockModel, type Step } from '../support/mock-model.js';
import { Project } from '../support/project.js';
import { listPriceUsd, REAL_AGENT_NAMES } from '../support/real-agents.js';
import { startCall } from './call.js';

const machine = new Machine();

const FILES = {
  'notes.txt': 'first line\n',
  'check.js': "require('fs').appendFileSync('checks.log', process.argv.slice(2).join(' ') + '\\n');\n",
  'other.sh': 'touch other.txt\n',
};

/** Claude Code refuses to skip its permission checks for root. */
const isRoot = process.getuid?.() === 0;

describe.each(REAL_AGENT_NAMES)('the real %s', (name) => {
  let project: Project;
  let model: MockModel;
  let call: ReturnType<typeof startCall> | undefined;
  const path = (file: string): string => join(project.dir, file);
  const content = (file: string): string => readFileSync(path(file), 'utf8');

  async function start(script: Step[], request: Partial<AgentRequest> = {}) {
    model = await startMockModel(script);
    return (call = startCall(name, project, model.url, request));
  }

  const run = async (script: Step[], request?: Partial<AgentRequest>) => (await start(script, request)).report;

  beforeEach(() => {
    project = new Project(machine, { files: FILES, agent: null });
  });

  afterEach(async () => {
    call?.kill();
    await call?.report;
    await model.close();
  });

  test('edits files and runs the listed checks with permission edit, and its work and spend are reported', async () => {
    const checks = ['node check.js one', 'node check.js two && node check.js "a, (b)"', 'CI=1 node check.js four'];
    const hold = new Hold();
    const prompt = 'Keep "quotes", $HOME and\nnew lines.';
    const { events, report: ending } = await start(
      [
        { read: path('notes.txt') },
        { edit: path('notes.txt'), line: 'first line', replacement: 'changed line' },
        { write: path('hello.txt'), content: 'hello\n' },
        ...checks.map((shell) => ({ shell })),
        { say: 'All done.', hold },
      ],
      { allowedCommands: checks, prompt },
    );

    // The model has not answered for the last time, so the event arrives while the call runs.
    await Promise.race([ending, call!.seen((event) => event.type === 'tool' && event.target === 'hello.txt')]);
    hold.release();
    const report = await ending;

    expect(report).toMatchObject({ trouble: null, denied: [], finalText: 'All done.', toolCalls: 6 });
    expect(model.requests[0]!.body).toContain(JSON.stringify(prompt).slice(1, -1));
    expect(content('notes.txt')).toBe('changed line\n');
    expect(content('hello.txt')).toBe('hello\n');
    expect(content('checks.log')).toBe('one\ntwo\na, (b)\nfour\n');
    expect(events).toContainEqual(expect.objectContaining({ type: 'tool', action: 'run', target: checks[0] }));
    // Codex reads files with shell commands.
    const read = name === 'codex' ? [] : ['notes.txt'];
    expect(report.files).toEqual({ read, created: ['hello.txt'], edited: ['notes.txt'] });
    expect(report.tokens).toEqual(model.billed());
    expect(report.costUsd).toBeCloseTo(listPriceUsd(name, model.billed()), 8);
    expect(report.costBasis).toBe(name === 'claude' || name === 'opencode' ? 'reported' : 'estimated');
  });

  test('writes to its scratch folder but nowhere else outside the checkout with permission edit', async () => {
    const [scratch, outside] = [join(project.control, 'scratch', 'note.txt'), join(project.control, 'outside.txt')];
    const report = await run(
      [
        { write: scratch, content: 'note\n' },
        { write: outside, content: 'note\n' },
        { shell: 'sh other.sh' },
        { say: 'Done.' },
      ],
      { allowedCommands: ['node check.js'] },
    );

    expect(report).toMatchObject({ trouble: null, finalText: 'Done.' });
    expect(existsSync(scratch)).toBe(true);
    // Codex has no list of commands, and its sandbox leaves the system's temporary folder writable.
    expect(existsSync(outside)).toBe(name === 'codex');
    expect(existsSync(path('other.txt'))).toBe(name === 'codex');
    expect(report.denied.includes('sh other.sh')).toBe(name !== 'codex');
  });

  test('reads but changes nothing with permission read', async () => {
    const report = await run(
      [
        { read: path('notes.txt') },
        { edit: path('notes.txt'), line: 'first line', replacement: 'changed line' },
        { write: path('hello.txt'), content: 'hello\n' },
        { shell: 'node check.js' },
        { shell: 'cat notes.txt > copy.txt' },
        { say: 'Looked.' },
      ],
      { permission: 'read' },
    );

    expect(project.git('status', '--porcelain')).toBe('');
    expect(model.requests.find(({ step }) => step === 1)!.body).toContain('first line');
    expect(report).toMatchObject({ trouble: null, finalText: 'Looked.', files: { created: [], edited: [] } });
    expect(report.denied).not.toEqual([]);
  });

  test('runs the listed checks and nothing else with permission read', async () => {
    const check = 'node -p 6*7000';
    const script = [{ shell: check }, { shell: 'node check.js' }, { say: 'Looked.' }];
    const report = await run(script, { permission: 'read', allowedCommands: [check] });

    expect(model.requests.find(({ step }) => step === 1)!.body).toContain('42000');
    expect([report.trouble, project.git('status', '--porcelain')]).toEqual([null, '']);
  });

  // Codex has no list of commands.
  if (name !== 'codex') {
    test('reports a denial under permission develop, and the flags that are named lift it', async () => {
      await machine.standIn('deploy-tool', 'touch deployed.txt');
      project.git('init', '--bare', join(project.control, 'remote'));
      const shells = ['deploy-tool now', `git push ${join(project.control, 'remote')} HEAD:main`];
      const script = [...shells.map((shell) => ({ shell })), { say: 'Done.' }];
      const done = () => [
        existsSync(path('deployed.txt')),
        project.git('ls-remote', join(project.control, 'remote')) !== '',
      ];
      const { denied } = await run(script, { permission: 'develop' });

      expect([denied, done()]).toEqual([shells, [false, false]]);
      expect(flagsToAllow(denied, 'develop')).toBe("--allow-command 'deploy-tool' --allow-command 'git push'");
      await model.close();
      const scratchDir = join(project.control, 'second-scratch');
      await run(script, { permission: 'develop', allowedCommands: ['deploy-tool', 'git push'], scratchDir });
      expect(done()).toEqual([true, true]);
    });
  }

  if (name === 'claude' && isRoot) {
    test('refuses permission all as root, and the remedy is named', async () => {
      const { trouble } = await run([{ say: 'Done.' }], { permission: 'all' });

      expect(trouble).toMatchObject({ kind: 'setup', remedy: expect.stringContaining('other than root') });
      expect(model.requests).toEqual([]);
    });
  } else {
    test('runs an unlisted command with permission all', async () => {
      const report = await run([{ shell: 'sh other.sh' }, { say: 'Done.' }], { permission: 'all' });

      expect(report).toMatchObject({ trouble: null, denied: [] });
      expect(existsSync(path('other.txt'))).toBe(true);
    });
  }

  test('still has its spend counted when it is killed mid-call', async () => {
    const hold = new Hold();
    const { kill, counted, report } = await start([
      { write: path('a.txt'), content: 'a\n' },
      { write: path('b.txt'), content: 'b\n' },
      { say: 'Never said.', hold },
    ]);
    await Promise.race([report, hold.reached]);
    await counted(model.billed());
    kill();

    const { trouble, tokens, costUsd } = await report;
    expect(trouble).toEqual({ kind: 'error', message: 'ended by SIGKILL' });
    expect(tokens).toEqual(model.billed());
    expect(costUsd).toBeCloseTo(listPriceUsd(name, tokens), 8);
  });

  test('is not left to retry a rejected key', async () => {
    const { trouble } = await run([{ rejectKey: true }]);

    expect(trouble).toMatchObject({ kind: 'auth', remedy: expect.any(String) });
    expect(model.requests.length).toBeLessThanOrEqual(3);
  });
});
