// What derives from the catalogue: help, completion and the reference pages.
import { appendFileSync, cpSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { AGENTS } from '../../src/agents/registry.js';
import { CATALOGUE } from '../../src/client/catalogue.js';
import { findProgram, packagePath } from '../../src/host/install.js';
import { KEYS, TABLE } from '../../src/settings/table.js';
import { Machine } from '../support/machine.js';
import { scratch } from '../support/scratch.js';

const machine = new Machine();

test('No arguments print the help, with groups and examples, and start nothing', async () => {
  const { exitCode, stdout } = await machine.cli([]);
  expect(exitCode).toBe(0);
  for (const heading of [...Object.keys(CATALOGUE), 'Examples']) expect(stdout).toContain(`\n${heading}:\n`);
  expect(machine.processes()).toEqual([]);
});

test.each([['start --help'], ['help start'], ['--max 3 --help'], ['schedule create --help'], ['help schedule create']])(
  '`%s` shows the settings and every agent, and hides older names',
  async (line) => {
    const { stdout } = await machine.cli(line.split(' '));
    expect(stdout.replace(/\s+/g, ' ')).toContain(AGENTS.map(({ name }) => name).join(', '));
    expect(stdout).toMatch(/--max-iterations[^]*Examples:/);
    expect(stdout).not.toMatch(/--afk|--sleep|--claude-bin|--custom-agent-cmd/);
  },
);

const COMMANDS = Object.values(CATALOGUE).flatMap((specs) => specs.map(({ usage }) => usage.replace(/ [<[].*/, '')));

test('-h fits 40 lines and has an example, for the program and for every command', async () => {
  for (const command of ['', ...COMMANDS]) {
    const { stdout, exitCode } = await machine.cli([...command.split(' ').filter(Boolean), '-h']);
    const seen = { command, exitCode, fits: stdout.split('\n').length <= 40 };
    expect(seen).toEqual({ command, exitCode: 0, fits: true });
    expect(stdout).toContain(`Examples:\n  ralph-client ${command}`);
  }
});

test('`start -h` has the common options and says where the rest are, and `--help` has them all', async () => {
  const [short, full] = await Promise.all(['-h', '--help'].map((size) => machine.cli(['start', size])));
  expect(short.stdout).toMatch(/--max-cost[^]*`ralph-client start --help` lists all \d+ options/);
  expect(short.stdout).not.toContain('--idle-timeout');
  for (const key of KEYS.filter((each) => !TABLE[each].hidden && !TABLE[each].noFlag))
    expect(full.stdout).toMatch(new RegExp(` --${key}\\s`));
});

test('Each option that the short help names is one that its command has', async () => {
  for (const { usage, commonOptions } of Object.values(CATALOGUE).flat()) {
    if (!commonOptions) continue;
    const { stdout } = await machine.cli([...usage.replace(/ [<[].*/, '').split(' '), '-h']);
    expect(stdout.match(/(?<=^ {2}(?:-\w, )?)--[\w-]+/gm)).toEqual(commonOptions);
  }
});

test('Options may come before the command, and the later of two wins', async () => {
  const { settings } = await machine.json(['--model', 'tasks', '--max=2', '--afk', '-m', '3', 'config', '--max', '4']);
  expect(settings).toMatchObject({
    model: { value: 'tasks' },
    dangerous: { value: true },
    'max-iterations': { value: 4 },
  });
});

describe('Completion', () => {
  const scripts: Record<string, string> = {};
  beforeAll(async () => {
    for (const shell of ['bash', 'zsh', 'fish']) scripts[shell] = (await machine.cli(['completion', shell])).stdout;
  });
  const OFFERS: [string, string[]][] = [
    ['sta', ['start', 'status']],
    ['start pl', ['plan', 'plan-build']],
    ['start build pl', []],
    ['start build --max-c', ['--max-call-cost', '--max-cost']],
    ['start --agent co', ['codex', 'copilot']],
    ['start --model pl', []],
    ['start --af', []],
    ['schedule t', ['trigger']],
    ['schedule create nightly --cr', ['--cron']],
    ['runtime install --r', ['--remove']],
    ['completion z', ['zsh']],
  ];

  test.each(OFFERS)('bash completes `%s` to %j', async (line, offers) => {
    const ask = 'COMP_WORDS=(ralph-client "$@") COMP_CWORD=$#; _ralph_client; printf "%s\\n" "${COMPREPLY[@]}"';
    const { stdout } = await execa('bash', ['-c', `${scripts.bash}\n${ask}`, 'bash', ...line.split(' ')]);
    expect(stdout.split('\n').filter(Boolean).sort()).toEqual(offers);
  });

  for (const shell of ['zsh', 'fish']) {
    (findProgram(shell, process.env) ? test : test.skip)(
      `${shell}, where it is installed, accepts its script`,
      async () => {
        expect(await execa(shell, ['-n'], { input: scripts[shell] })).toMatchObject({ stderr: '' });
      },
    );
  }

  test('Another shell is refused', async () => {
    expect(await machine.cli(['completion', 'csh'])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining('bash, zsh, fish'),
    });
  });
});

test('The docs check passes on the pages as they are, and names one that is out of date', async () => {
  const copy = scratch();
  for (const path of ['dist', 'docs', 'scripts', 'package.json', '.prettierrc.json']) {
    cpSync(packagePath(path), join(copy, path), { recursive: true });
  }
  symlinkSync(packagePath('node_modules'), join(copy, 'node_modules'));
  const check = () => execa(process.execPath, ['scripts/generate-docs.js', '--check'], { cwd: copy, reject: false });
  expect(await check()).toMatchObject({ exitCode: 0, stderr: '' });
  appendFileSync(join(copy, 'docs/commands.md'), 'More.\n');
  expect(await check()).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/^docs\/commands\.md is out of date/),
  });
});
