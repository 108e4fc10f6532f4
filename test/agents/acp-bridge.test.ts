// The built bridge and its reader, against a scripted ACP agent.
import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from '@jest/globals';
import { execa } from 'execa';
import { findAgent } from '../../src/agents/registry.js';
import type { AgentRequest } from '../../src/agents/types.js';
import { readText } from '../../src/host/files.js';
import { scriptedAcp } from '../support/acp.js';
import { scratch, until } from '../support/scratch.js';
import { replay } from './replay.js';

function start(program: string, more: Partial<AgentRequest> = {}) {
  const [cwd, control] = [scratch(), scratch()];
  const env = { PATH: `${dirname(process.execPath)}:/usr/bin:/bin`, HOME: scratch(), CONTROL: control };
  const { argv } = findAgent('acp')!.headless({
    program,
    cwd,
    env,
    scratchDir: scratch(),
    prompt: 'Work.',
    promptAsArgument: false,
    permission: 'develop',
    allowedCommands: [],
    extraArgs: [],
    ...more,
  });
  const bridge = execa(argv[0], argv.slice(1), { cwd, env, extendEnv: false, input: 'Work.', reject: false });
  const log = () => readText(join(control, 'acp.log'))?.trim().split('\n') ?? [];
  const report = bridge.then(({ stdout, stderr, exitCode }) =>
    replay('acp', stdout.split('\n'), { cwd, stderr, exitCode }),
  );
  return { bridge, report, log, cwd, home: env.HOME };
}

test('messages, tools, files, the model and the cost are reported', async () => {
  const steps = [
    { say: 'First.' },
    { write: 'a.txt', content: 'a' },
    { cost: { amount: 0.1 } },
    { shell: 'cat a.txt' },
  ];
  const { report, log } = start(scriptedAcp(...steps, { say: 'All done.', cost: { amount: 0.25 } }), {
    model: 'large',
  });

  expect(await report).toMatchObject({
    trouble: null,
    finalText: 'All done.',
    model: 'large',
    costUsd: 0.25,
    costBasis: 'reported',
    toolCalls: 2,
    files: { read: [], created: ['a.txt'], edited: [] },
    events: [{ text: 'First.' }, { action: 'create', target: 'a.txt' }, { target: 'cat a.txt' }, { text: 'All done.' }],
  });
  expect(log()).toEqual(['model large', 'prompt true', 'allow_once', 'allow_once']);
});

test.each([
  ['read', ['checked']],
  ['edit', ['checked', 'written']],
  ['develop', ['checked', 'developed', 'written']],
  ['all', ['checked', 'developed', 'written', 'outside']],
] as const)('requests are answered by permission %s', async (permission, made) => {
  const shells = ['touch checked', 'node -e "fs.mkdirSync(\'developed\')"', 'touch ~/outside'].map((shell) => ({
    shell,
  }));
  const program = scriptedAcp({ write: 'written', content: '' }, ...shells, { say: 'Done.' });
  const { report, cwd, home } = start(program, { permission, allowedCommands: ['touch checked'] });
  const { denied, trouble } = await report;

  expect([...readdirSync(cwd), ...readdirSync(home)]).toEqual(made);
  expect([denied.length, trouble]).toEqual([4 - made.length, null]);
});

test('a file outside the project is not written', async () => {
  const outside = scratch();
  const { denied } = await start(scriptedAcp({ write: join(outside, 'a'), content: '' })).report;
  expect([denied, readdirSync(outside)]).toEqual([[`the edit tool on ${outside}/a`], []]);
});

test('a cost that is missing or not in dollars is unknown', async () => {
  const { report } = start(scriptedAcp({ say: 'Done.', cost: { amount: 3, currency: 'EUR' } }));
  expect(await report).toMatchObject({ trouble: null, costUsd: 0, costBasis: 'unknown' });
});

test('SIGINT cancels the turn, refuses what is asked after it, and still gets the cost', async () => {
  const steps = [{ awaitCancel: true }, { shell: 'touch late' }, { cost: { amount: 0.5 }, stop: 'cancelled' }];
  const { bridge, report, log } = start(scriptedAcp(...steps));
  await until(() => log().length > 0);
  bridge.kill('SIGINT');

  expect(await report).toMatchObject({ costUsd: 0.5, trouble: { message: 'interrupted' } });
  expect(log()).toEqual(['prompt true', 'cancel', 'cancelled']);
});

test.each([
  ['no login', scriptedAcp({ error: [-32000, 'Authentication required'] }), { kind: 'auth' }],
  [
    'a limit',
    scriptedAcp({ error: [-32603, 'Internal error', { details: 'Usage limit reached' }] }),
    { kind: 'usage-limit' },
  ],
  ["a provider's status", scriptedAcp({ error: [503, 'Try later'] }), { kind: 'transient', message: 'Try later' }],
  ['a turn limit', scriptedAcp({ stop: 'max_turn_requests' }), { kind: 'budget' }],
  ['a crash', scriptedAcp({ say: 'So far', exit: 3 }), { kind: 'error', message: 'exit 3' }],
  ['a missing program', 'no-such-agent --acp', { kind: 'setup', remedy: expect.stringContaining('--agent-cmd') }],
  ['a program that speaks no ACP', 'echo Hello', { kind: 'setup', remedy: expect.stringContaining('ACP mode') }],
])('%s is named', async (_, program, trouble) => {
  expect((await start(program).report).trouble).toMatchObject(trouble);
});

test.each([
  [{ model: 'huge' }, 'Set --model to one of small, large.'],
  [{ mode: 'plan' }, 'Leave out --agent-mode, and choose the mode in --agent-cmd.'],
])('%j is refused before any prompt', async (choice, remedy) => {
  const { report, log } = start(scriptedAcp({ say: 'Done.' }), choice);
  expect([(await report).trouble, log()]).toEqual([expect.objectContaining({ kind: 'setup', remedy }), []]);
});
