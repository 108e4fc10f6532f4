// What differs between systems, other than processes. Nothing outside src/host asks which system it is on.
import { homedir } from 'node:os';
import { join } from 'node:path';

interface System {
  /** As Temporal's downloads name it. */
  name: string;
  executableSuffix: string;
  /** A tar that reads this system's release archives. */
  tar: string;
  /** Opens the address that follows in a browser. */
  opener: string[];
  /** What starts a program at login. */
  starter: 'systemd' | 'launchd' | 'startup-folder';
  /** Where other programs keep the user's settings. */
  configDir(env: NodeJS.ProcessEnv): string;
}

export const IS_WINDOWS = process.platform === 'win32';

/** By its whole path, since Windows looks for a program in the current folder first. */
export const windowsProgram = (path: string): string => join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', path);

const UNIX: System = {
  name: process.platform,
  executableSuffix: '',
  tar: 'tar',
  opener: ['xdg-open'],
  starter: 'systemd',
  configDir: (env) => env.XDG_CONFIG_HOME || join(homedir(), '.config'),
};

const MAC: System = {
  ...UNIX,
  opener: ['open'],
  starter: 'launchd',
  configDir: () => join(homedir(), 'Library/Application Support'),
};

const WINDOWS: System = {
  name: 'windows',
  executableSuffix: '.exe',
  // Git's tar may come first on PATH, and reads no zip.
  tar: windowsProgram('tar.exe'),
  opener: [windowsProgram('rundll32.exe'), 'url.dll,FileProtocolHandler'],
  starter: 'startup-folder',
  configDir: (env) => variableIn(env, 'APPDATA') || join(homedir(), 'AppData/Roaming'),
};

export const system: System = IS_WINDOWS ? WINDOWS : process.platform === 'darwin' ? MAC : UNIX;

/** Windows ignores the case of a variable's name, and usually writes `Path`. A copy of process.env does not. */
export function variableIn(env: NodeJS.ProcessEnv, name: string): string | undefined {
  if (name in env || !IS_WINDOWS) return env[name];
  return Object.entries(env).find(([each]) => each.toUpperCase() === name)?.[1];
}
