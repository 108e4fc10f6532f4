// What each system's service manager needs in order to start the local runtime at login.
import { homedir } from 'node:os';
import { join } from 'node:path';

export interface Job {
  /** Differs between homes, so that each can have its own. */
  name: string;
  node: string;
  script: string;
  env: Record<string, string>;
}

export interface Service {
  path: string;
  text: string;
  /** Null where writing the file is all that it takes. */
  program: string | null;
  /** The program's arguments: calls that follow the writing of the file, and one that undoes them. */
  enable: string[][];
  disable: string[];
  advice: string;
}

/** systemd reads C escapes between quotes, and `%` as a specifier everywhere. */
const quoteUnit = (text: string): string => JSON.stringify(text).replaceAll('%', '%%');

export function systemdService({ name, node, script, env }: Job, configDir = join(homedir(), '.config')): Service {
  const unit = `${name}.service`;
  // Variables are expanded in a command's arguments, but not in its program or in Environment.
  const command = `${quoteUnit(node)} ${quoteUnit(script).split('$').join('$$')} runtime`;
  const lines = [
    '[Unit]',
    'Description=ralph-client local runtime',
    '',
    '[Service]',
    'Type=oneshot',
    'RemainAfterExit=yes',
    ...Object.entries(env).map(([key, value]) => `Environment=${quoteUnit(`${key}=${value}`)}`),
    `ExecStart=${command} up`,
    `ExecStop=${command} down`,
    '# A running agent call outlives the runtime, and the next worker adopts it.',
    'KillMode=process',
    '',
    '[Install]',
    'WantedBy=default.target',
  ];
  return {
    path: join(configDir, 'systemd/user', unit),
    text: `${lines.join('\n')}\n`,
    program: 'systemctl',
    enable: [
      ['--user', 'daemon-reload'],
      ['--user', 'enable', '--now', unit],
    ],
    disable: ['--user', 'disable', unit],
    advice: 'To start it at boot and keep it up after you log out, run `loginctl enable-linger`.',
  };
}

const xmlOf = (tag: string, text: string): string =>
  `<${tag}>${text.replace(/[&<>]/g, (char) => `&#${char.charCodeAt(0)};`)}</${tag}>`;

export function launchdService({ name, node, script, env }: Job, uid: number): Service {
  const path = join(homedir(), 'Library/LaunchAgents', `${name}.plist`);
  const lines = [
    '<?xml version="1.0" encoding="UTF-8"?>',
    '<plist version="1.0">',
    '<dict>',
    `  <key>Label</key>${xmlOf('string', name)}`,
    '  <key>ProgramArguments</key>',
    '  <array>',
    ...[node, script, 'runtime', 'up'].map((arg) => `    ${xmlOf('string', arg)}`),
    '  </array>',
    '  <key>EnvironmentVariables</key>',
    '  <dict>',
    ...Object.entries(env).map(([key, value]) => `    ${xmlOf('key', key)}${xmlOf('string', value)}`),
    '  </dict>',
    '  <key>RunAtLoad</key><true/>',
    '  <key>AbandonProcessGroup</key><true/>',
    '</dict>',
    '</plist>',
  ];
  return {
    path,
    text: `${lines.join('\n')}\n`,
    program: 'launchctl',
    enable: [['bootstrap', `gui/${uid}`, path]],
    disable: ['bootout', `gui/${uid}/${name}`],
    advice: 'A schedule that comes due while the Mac sleeps runs when it wakes.',
  };
}

/** Windows runs what is in the Startup folder at each login, and asks for no administrator. */
export function startupService({ name, node, script, env }: Job, configDir: string): Service {
  const quote = (text: string): string => `"${text.replaceAll('%', '%%').replaceAll('"', '')}"`;
  const lines = [
    '@echo off',
    // The lines that follow are UTF-8.
    'chcp 65001 >nul',
    ...Object.entries(env).map(([key, value]) => `set ${quote(`${key}=${value}`)}`),
    `${quote(node)} ${quote(script)} runtime up`,
  ];
  return {
    path: join(configDir, 'Microsoft/Windows/Start Menu/Programs/Startup', `${name}.cmd`),
    text: `${lines.join('\r\n')}\r\n`,
    program: null,
    enable: [],
    disable: [],
    advice: 'It runs until you log out. To start it now, run `ralph-client runtime up`.',
  };
}
