// What a loop needs of this machine.
import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { execa } from 'execa';
import { AGENTS } from '../../agents/registry.js';
import { Git } from '../../host/git/git.js';
import { findRepository } from '../../host/git/repository.js';
import { homePath } from '../../host/home.js';
import { findProgram } from '../../host/install.js';
import { adapterOf, chooseAgent, installedAgents } from '../../run/agent/choice.js';
import { identityFor } from '../../run/place/site.js';
import type { Settings } from '../../settings/table.js';
import { findServerBinary } from '../../worker/runtime/binary.js';
import { ok, problem, problemFrom, warning, type Finding } from './finding.js';
import { missingProgram } from './programs.js';

const LEAST_NODE = '20.3';
/** The first with `rev-parse --path-format`. */
const LEAST_GIT = '2.31';
const VERSION_TIMEOUT_MS = 30_000;

const isOlder = (version: string, least: string): boolean => version.localeCompare(least, 'en', { numeric: true }) < 0;

export function checkNode(): Finding[] {
  const { node } = process.versions;
  return [
    isOlder(node, LEAST_NODE) ? problem(`${node} is too old.`, `Install Node ${LEAST_NODE} or later.`) : ok(node),
  ];
}

export async function checkGit(dir: string, env: NodeJS.ProcessEnv): Promise<Finding[]> {
  const without = 'so work cannot be committed or rolled back.';
  if (!findProgram('git', env)) return [warning(`Git is not on PATH, ${without}`, 'Install git.')];
  const git = new Git(dir, env);
  const version = /\d[\d.]*\d/.exec(await git.run(['--version']))?.[0] ?? '';
  if (isOlder(version, LEAST_GIT)) return [problem(`${version} is too old.`, `Install git ${LEAST_GIT} or later.`)];
  const repo = await findRepository(dir, env);
  if (!repo) return [warning(`This folder is in no repository, ${without}`, 'Run `ralph-client init --git`.')];
  const found = ok(`${version}, on ${repo.branch ?? 'a detached HEAD'}`);
  const { GIT_AUTHOR_NAME: standIn } = await identityFor(git);
  const remedy = 'Set user.name and user.email with `git config --global`.';
  return standIn ? [found, warning(`Git does not know who you are, so commits are by ${standIn}.`, remedy)] : [found];
}

export function checkHome(): Finding[] {
  let nearest = homePath();
  while (!existsSync(nearest)) nearest = dirname(nearest);
  if (!statSync(nearest).isDirectory()) throw new Error(`${nearest} is not a folder.`);
  accessSync(nearest, constants.W_OK);
  return [ok(homePath())];
}

export async function checkServerBinary(env: NodeJS.ProcessEnv): Promise<Finding[]> {
  const binary = findServerBinary(env);
  if (!binary) {
    const remedy = 'The first start downloads it. To do that now, run `ralph-client runtime up`.';
    return [warning('The Temporal CLI is not installed yet.', remedy)];
  }
  const options = { env, extendEnv: false, stdin: 'ignore', timeout: VERSION_TIMEOUT_MS } as const;
  return [ok(`${binary}, ${(await execa(binary, ['--version'], options)).stdout}`)];
}

/** No agent is run, so a login is named but not tried. */
export function checkAgent(settings: Settings, dir: string, env: NodeJS.ProcessEnv): Finding[] {
  const installed = installedAgents(env, dir).map(({ name }) => name);
  try {
    const { name, program } = chooseAgent(settings, 'main', env, dir);
    const adapter = adapterOf(name);
    const missing = adapter.programs.length === 0 && missingProgram(program, env, dir);
    if (missing) return [problem(`The agent's command needs ${missing}, which was not found.`, adapter.install)];
    const others = installed.filter((each) => each !== name);
    const also = others.length > 0 ? `; also installed: ${others.join(', ')}` : '';
    return [ok(`${name}, with ${adapter.credential(env)}${also}`)];
  } catch (error) {
    const { text, remedy } = problemFrom(error, 'Set agent-bin to the program, or unset it.');
    const lacksAny = installed.length === 0 && !settings.agent && !settings['agent-bin'];
    const ways = lacksAny ? AGENTS.filter(({ programs }) => programs.length > 0).map(({ install }) => install) : [];
    return [problem(text, [remedy, ...ways].join('\n'))];
  }
}
