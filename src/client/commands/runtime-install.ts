import { existsSync, rmSync } from 'node:fs';
import { execa } from 'execa';
import { readText, writePrivate } from '../../host/files.js';
import { homePath, shortHash } from '../../host/home.js';
import { findProgram, packagePath } from '../../host/install.js';
import { RalphError } from '../../loop/errors.js';
import { findServerBinary } from '../../worker/runtime/binary.js';
import type { Invocation } from '../invocation.js';
import { launchdService, systemdService, type Job, type Service } from '../service.js';
import { print, say } from '../terminal.js';

/** A service manager has none of the shell's variables. These find the server and reach webhooks; none is a secret. */
const CARRIED = ['PATH', 'XDG_CACHE_HOME', 'NODE_EXTRA_CA_CERTS'];
const REMEDY =
  'Have the machine run `ralph-client runtime up` as it starts, for example from an @reboot line in crontab.';

function serviceFor(env: NodeJS.ProcessEnv): Service {
  const carried = CARRIED.flatMap((name): [string, string][] => (env[name] ? [[name, env[name]]] : []));
  const job: Job = {
    name: `ralph-client-${shortHash(homePath())}`,
    node: process.execPath,
    script: packagePath('dist/cli/main.js'),
    env: { RALPH_HOME: homePath(), ...Object.fromEntries(carried) },
  };
  const server = env.RALPH_TEMPORAL_BIN && findServerBinary(env);
  if (server) job.env.RALPH_TEMPORAL_BIN = server;
  return process.platform === 'darwin'
    ? launchdService(job, process.getuid?.() ?? 0)
    : systemdService(job, env.XDG_CONFIG_HOME || undefined);
}

/** Returns what went wrong, if anything. */
async function manage({ program }: Service, args: string[]): Promise<string | null> {
  const { failed, stderr, shortMessage } = await execa(program, args, { stdin: 'ignore', reject: false });
  return failed ? `\`${[program, ...args].join(' ')}\` failed: ${stderr || shortMessage}` : null;
}

async function add(service: Service, env: NodeJS.ProcessEnv): Promise<void> {
  if (!findProgram(service.program, env)) throw new RalphError(`This machine has no ${service.program}. ${REMEDY}`);
  const earlier = readText(service.path);
  // launchd refuses to load a job twice.
  if (earlier !== null) await manage(service, service.disable);
  writePrivate(service.path, service.text);
  for (const args of service.enable) {
    const problem = await manage(service, args);
    if (!problem) continue;
    await manage(service, service.disable);
    rmSync(service.path);
    throw new RalphError(`${problem}\nThe service is not installed. ${REMEDY}`);
  }
  print(`Installed ${service.path}. The runtime now starts when you log in.`);
  say(`${service.advice} Install it again after moving Node or ralph-client.`, 'dim');
}

async function remove(service: Service): Promise<void> {
  if (!existsSync(service.path)) return print('Nothing is installed for this home.');
  const problem = await manage(service, service.disable);
  if (problem) say(problem, 'yellow');
  rmSync(service.path);
  print(`Removed ${service.path}. A runtime that is up stays up until \`ralph-client runtime down\`.`);
}

export function install({ options, env }: Invocation): Promise<void> {
  return options.remove ? remove(serviceFor({ XDG_CONFIG_HOME: env.XDG_CONFIG_HOME })) : add(serviceFor(env), env);
}
