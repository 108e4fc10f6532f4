import { existsSync, rmSync } from 'node:fs';
import { execa } from 'execa';
import { listNames, readText, writePrivate } from '../../host/files.js';
import { cachePath, homePath, shortHash } from '../../host/home.js';
import { findProgram, packagePath } from '../../host/install.js';
import { system } from '../../host/system.js';
import { RalphError } from '../../loop/errors.js';
import { namedServer } from '../../runtime/binary.js';
import { runtimeDown } from '../../runtime/control.js';
import { loopsOnLocalRuntime } from '../../service/local/home.js';
import type { Invocation } from '../invocation.js';
import { launchdService, startupService, systemdService, type Job, type Service } from '../../runtime/login-service.js';
import { print, printJson, say } from '../terminal.js';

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
  const server = namedServer(env);
  if (server) job.env.RALPH_TEMPORAL_BIN = server;
  if (system.starter === 'launchd') return launchdService(job, process.getuid?.() ?? 0);
  return (system.starter === 'systemd' ? systemdService : startupService)(job, system.configDir(env));
}

/** Returns what went wrong, if anything. */
async function manage({ program }: Service, args: string[]): Promise<string | null> {
  if (!program) return null;
  const { failed, stderr, shortMessage } = await execa(program, args, { stdin: 'ignore', reject: false });
  return failed ? `\`${[program, ...args].join(' ')}\` failed: ${stderr || shortMessage}` : null;
}

async function add(service: Service, env: NodeJS.ProcessEnv): Promise<void> {
  if (service.program && !findProgram(service.program, env))
    throw new RalphError(`This machine has no ${service.program}. ${REMEDY}`);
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

/** Returns the file that it removed, if there was one. */
async function removeService(env: NodeJS.ProcessEnv): Promise<string | null> {
  const service = serviceFor({ ...env, RALPH_TEMPORAL_BIN: '' });
  if (!existsSync(service.path)) return null;
  const problem = await manage(service, service.disable);
  if (problem) say(problem, 'yellow');
  rmSync(service.path);
  return service.path;
}

export async function install({ options, env }: Invocation): Promise<void> {
  if (!options.remove) return add(serviceFor(env), env);
  const path = await removeService(env);
  if (!path) return print('Nothing is installed for this RALPH_HOME.');
  print(`Removed ${path}. A runtime that is up stays up until \`ralph-client runtime down\`.`);
}

/** RALPH_HOME stays, because it holds the count of what was spent, and may hold work. */
export async function uninstall({ options, env }: Invocation): Promise<void> {
  const [running] = loopsOnLocalRuntime();
  if (running) throw new RalphError(`A loop has not ended. Run \`ralph-client stop --now ${running}\` first.`);
  const service = await removeService(env);
  if (existsSync(homePath())) await runtimeDown();
  const servers = listNames(cachePath()).flatMap((name) => (name.startsWith('temporal-') ? cachePath(name) : []));
  for (const path of servers) rmSync(path);
  const removed = [...(service ? [service] : []), ...servers];
  if (options.json) return printJson({ removed, kept: homePath() });
  for (const path of removed) print(`Removed ${path}.`);
  print(
    `The runtime is down. Ledgers, runs and schedules stay in ${homePath()}; delete that folder to be rid of them.`,
  );
  say('To remove the command too, run `npm uninstall -g ralph-client`.', 'dim');
}
