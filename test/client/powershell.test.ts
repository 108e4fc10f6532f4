// What we write for PowerShell, run in its Linux or macOS build where one is installed.
import { expect, test } from '@jest/globals';
import { execa } from 'execa';
import { findProgram, packagePath } from '../../src/host/install.js';
import { windowsStart } from '../../src/host/process/windows/command-line.js';

const withPowerShell = findProgram('pwsh', process.env) ? test : test.skip;
const options = { env: { POWERSHELL_TELEMETRY_OPTOUT: '1', POWERSHELL_UPDATECHECK: 'Off' }, reject: false };

withPowerShell('Completion offers commands, flags and their values (needs pwsh)', async () => {
  const offers = {
    sta: 'start status',
    'start pl': 'plan plan-build',
    'start build --max-cos': '--max-cost',
    'start build --agent co': 'codex copilot',
    'runtime u': 'uninstall up',
    'completion ': 'bash fish powershell zsh',
  };
  const script = (await execa(process.execPath, [packagePath('dist/cli/main.js'), 'completion', 'powershell'])).stdout;
  const asks = Object.keys(offers).map(
    (line) =>
      `"$((TabExpansion2 'ralph-client ${line}' ${13 + line.length}).CompletionMatches.CompletionText | Sort-Object)"`,
  );
  const { stdout } = await execa('pwsh', ['-NoProfile', '-Command', [script, ...asks].join('\n')], options);
  expect(stdout.split('\n')).toEqual(Object.values(offers));
});

withPowerShell("As RALPH_SHELL it keeps arguments as text, and passes on a program's status (needs pwsh)", async () => {
  const words = ["it's $(1 + 1) `n", 'it’s; "two"\nlines'];
  const line = `& '${process.execPath}' -e 'console.log(JSON.stringify(process.argv.slice(1))); process.exitCode = 3' "$@"`;
  const { file, args } = windowsStart(
    ['/bin/sh', '-c', line, 'sh', ...words],
    { ...process.env, RALPH_SHELL: 'pwsh' },
    '.',
  );
  expect(await execa(file, args, options)).toMatchObject({ exitCode: 3, stdout: JSON.stringify(words) });
});
