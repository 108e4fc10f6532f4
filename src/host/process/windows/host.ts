// Windows has no shell for the guards, no process groups and no signals. A process keeps its dead parent's pid.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { packagePath } from '../../install.js';
import { windowsProgram } from '../../system.js';
import { runDetached, startProgram } from '../program.js';
import { ProcessFinder, type Row } from '../process-finder.js';
import type { ProcessHost } from '../types.js';
import { tryHold, vouchedPid } from './held-file.js';

const POWERSHELL = [
  windowsProgram('WindowsPowerShell/v1.0/powershell.exe'),
  '-NoProfile',
  '-NonInteractive',
  '-Command',
];
const LIST = `Get-CimInstance Win32_Process | Where-Object CreationDate | ForEach-Object {
  '{0} {1} {2} {3}' -f $_.Name, $_.ParentProcessId, $_.ProcessId, $_.CreationDate.ToUniversalTime().ToString('o') }`;
/** 2147483649 is ES_CONTINUOUS with ES_SYSTEM_REQUIRED. */
const STAY_AWAKE = `$power = Add-Type -Name Power -PassThru -MemberDefinition '[DllImport("kernel32")] public static extern uint SetThreadExecutionState(uint state);'
$power::SetThreadExecutionState(2147483649); [Console]::In.ReadToEnd()`;
const ROW = /^(.+?)(?:\.exe)? +(\d+) +(\d+) *(\S+Z)? *\r?$/gim;

function output([program = '', ...args]: string[]): string {
  const { stdout, stderr, status, error } = spawnSync(program, args, { encoding: 'latin1', windowsHide: true });
  if (status !== 0) throw new Error(`${program} could not list processes: ${error?.message ?? stderr}`);
  return stdout;
}

export function windowsHost(): ProcessHost {
  let hasPowerShell = true;

  function read(): Row[] {
    let text = hasPowerShell ? output([...POWERSHELL, LIST]) : '';
    // Wine's PowerShell succeeds and does nothing. Its wmic writes UTF-16, and knows no start times.
    hasPowerShell = text !== '';
    text ||= output([windowsProgram('wbem/wmic.exe'), 'process', 'get', 'Name,ParentProcessId,ProcessId']);
    return [...text.replaceAll('\0', '').matchAll(ROW)].map(([, name = '', parent, pid, started]) => ({
      pid: Number(pid),
      parent: Number(parent),
      group: Number(parent),
      name,
      commandLine: name,
      startedAt: started ? Date.parse(started) / 1000 : 0,
    }));
  }

  const find: ProcessHost['find'] = ({ pidFiles }, who) => vouchedPid(pidFiles[who]);
  const { now, list, birthOf, watchTree, treeOf } = new ProcessFinder({
    read,
    servesMs: 5000,
    hasGroups: false,
    isOnFile: ({ pid }, guarded, who) => pid === find(guarded, who),
    writersOf: () => [],
  });
  return {
    now,
    list,
    birthOf,
    find,
    watchTree,
    treeOf,
    guardCommand: (script, args) => [process.execPath, packagePath(`dist/host/process/windows/${script}.js`), ...args],
    startShort: startProgram,
    runDetached,
    withItsChild: (guard) => guard,
    stayAwakeCommand: [...POWERSHELL, STAY_AWAKE],
    detailsOf: (pids) => pids.map((pid) => ({ pid, commandLine: '', workingDir: null })),
    tryLock: (dir) => tryHold(join(dir, 'held')),
  };
}
