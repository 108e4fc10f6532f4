// `runtime install`, against a stand-in for systemctl.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { execa } from 'execa';
import { launchdService, systemdService } from '../../src/runtime/login-service.js';
import { listNames } from '../../src/host/files.js';
import { findProgram } from '../../src/host/install.js';
import { Machine } from '../support/machine.js';
import { scratch } from '../support/scratch.js';

const ODD = `it's "100%" $HOME \\ <a&b>`;
const job = { name: 'ralph-client-1', node: process.execPath, script: `/${ODD}/main.js`, env: { RALPH_HOME: ODD } };
const testWith = (program: string) => (findProgram(program, process.env) ? test : test.skip);

async function withSystemctl(script = '') {
  const machine = new Machine();
  await machine.standIn('systemctl', `echo "$*" >>"$HOME/calls"\n${script}`);
  const dir = join(machine.env.HOME!, '.config/systemd/user');
  return {
    machine,
    units: () => listNames(dir),
    read: (unit: string) => readFileSync(join(dir, unit), 'utf8'),
    calls: () => readFileSync(join(machine.env.HOME!, 'calls'), 'utf8').trim().split('\n'),
  };
}

(process.platform === 'linux' ? describe : describe.skip)('on Linux', () => {
  test('the unit is enabled, holds no secret, and brings the runtime up and down with only its own variables', async () => {
    const { machine, units, read, calls } = await withSystemctl();
    const result = await machine.cli(['runtime', 'install'], { env: { ANTHROPIC_API_KEY: 'marker-secret' } });
    expect(result).toMatchObject({ exitCode: 0, stderr: expect.stringContaining('loginctl enable-linger') });
    const [unit = ''] = units();
    expect(calls()).toEqual(['--user daemon-reload', `--user enable --now ${unit}`]);
    expect(read(unit)).not.toContain('marker-secret');

    // Without special characters, a unit's quoting is also the shell's.
    const values = (key: string) => [...read(unit).matchAll(new RegExp(`^${key}=(.*)`, 'gm'))].map(([, text]) => text);
    const run = (key: string) => execa('sh', ['-c', ['env -i', ...values('Environment'), ...values(key)].join(' ')]);
    await run('ExecStart');
    expect(await machine.runtime()).toMatchObject({ serverPid: expect.any(Number), workerPid: expect.any(Number) });
    await run('ExecStop');
    expect(await machine.runtime()).toMatchObject({ serverPid: null, workerPid: null });
  });

  test('each home has one unit, and --remove takes away only its own', async () => {
    const { machine, units, calls } = await withSystemctl();
    await machine.cli(['runtime', 'install'], { env: { RALPH_HOME: scratch() } });
    const others = units();
    await machine.cli(['runtime', 'install']);
    await machine.cli(['runtime', 'install']);
    const own = units().filter((unit) => !others.includes(unit));
    expect(own).toHaveLength(1);
    expect((await machine.cli(['runtime', 'install', '--remove'])).stdout).toMatch(/^Removed/);
    expect(calls().at(-1)).toBe(`--user disable ${own[0]}`);
    expect(units()).toEqual(others);
    expect((await machine.cli(['runtime', 'install', '--remove'])).stdout).toMatch(/^Nothing is installed/);
  });

  test('a failing or missing systemctl is explained, and no unit is left', async () => {
    const { machine, units } = await withSystemctl('echo "Failed to connect to bus" >&2; exit 1');
    const failing = await machine.cli(['runtime', 'install']);
    expect(failing).toMatchObject({ exitCode: 1, stderr: expect.stringMatching(/connect to bus.*crontab/s) });
    expect(units()).toEqual([]);
    const missing = await new Machine().cli(['runtime', 'install']);
    expect(missing).toMatchObject({ exitCode: 1, stderr: expect.stringMatching(/no systemctl.*crontab/) });
  });
});

testWith('systemd-analyze')(
  'systemd accepts the unit and reads odd paths as they are (needs systemd-analyze)',
  async () => {
    const path = join(scratch({ 'ralph.service': systemdService(job).text }), 'ralph.service');
    const env = { XDG_RUNTIME_DIR: scratch() };
    expect((await execa('systemd-analyze', ['--user', 'verify', path], { env, all: true })).all).not.toContain(path);
    const dump = await execa('systemd-analyze', ['--user', 'verify', path], {
      env: { ...env, SYSTEMD_LOG_LEVEL: 'debug' },
    });
    expect(dump.stdout).toContain(`Environment: RALPH_HOME=${ODD}\n`);
    // `$$` becomes `$` only as the command starts.
    expect(dump.stdout.replace(/\\(.)/g, '$1')).toContain(`/it's "100%" $$HOME \\ <a&b>/main.js`);
  },
);

testWith('python3')(
  'the launchd agent is a property list that holds odd paths as they are (needs python3)',
  async () => {
    const read = 'import json, plistlib, sys; print(json.dumps(plistlib.loads(sys.stdin.buffer.read())))';
    const { stdout } = await execa('python3', ['-c', read], { input: launchdService(job, 501).text });
    expect(JSON.parse(stdout)).toEqual({
      Label: job.name,
      ProgramArguments: [job.node, job.script, 'runtime', 'up'],
      EnvironmentVariables: job.env,
      RunAtLoad: true,
      AbandonProcessGroup: true,
    });
  },
);
