// What a loop needs of this machine.
import { accessSync, constants, existsSync, readdirSync, statfsSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { AGENTS } from '../../../agents/registry.js';
import { unlessMissing } from '../../../host/files.js';
import { Git } from '../../../host/git/git.js';
import { findRepository, requireGitVersion } from '../../../host/git/repository.js';
import { homePath } from '../../../host/home.js';
import { findProgram } from '../../../host/install.js';
import { adapterOf, chooseAgent, installedAgents } from '../../../run/agent/choice.js';
import { identityFor } from '../../../run/workspace/identity.js';
import type { Settings } from '../../../settings/table.js';
import { ok, problem, problemFrom, warning, type Finding } from './finding.js';
import { missingProgram } from './programs.js';

const MOST_LISTED = 10;

/** An older Node does not get this far. */
export const checkNode = (): Finding[] => [ok(process.versions.node)];

export async function checkGit(dir: string, env: NodeJS.ProcessEnv): Promise<Finding[]> {
  const without = 'so work cannot be committed or rolled back.';
  const program = findProgram('git', env);
  if (!program) return [warning(`Git is not on PATH, ${without}`, 'Install git.')];
  const version = await requireGitVersion(program, env);
  const repo = await findRepository(dir, env);
  if (!repo) return [warning(`This folder is in no repository, ${without}`, 'Run `ralph-client init --git`.')];
  const found = ok(`${version}, on ${repo.branch ?? 'a detached HEAD'}`);
  const { GIT_AUTHOR_NAME: standIn } = await identityFor(new Git(dir, env));
  const remedy = 'Set user.name and user.email with `git config --global`.';
  return standIn ? [found, warning(`Git does not know who you are, so commits are by ${standIn}.`, remedy)] : [found];
}

/** Worktrees hold the user's files, which are not ours to judge. */
function damagedIn(dir: string): string[] {
  const entries = unlessMissing(() => readdirSync(dir, { withFileTypes: true })) ?? [];
  if (dir !== homePath() && entries.some(({ name }) => name === '.git')) return [];
  return entries.flatMap((entry) => {
    const path = join(dir, entry.name);
    return entry.name.includes('.damaged') ? path : entry.isDirectory() ? damagedIn(path) : [];
  });
}

function checkDamaged(): Finding[] {
  const paths = damagedIn(homePath());
  if (paths.length === 0) return [];
  const more = paths.length > MOST_LISTED ? [`and ${paths.length - MOST_LISTED} more`] : [];
  const lines = ['These were found damaged, and moved:', ...paths.slice(0, MOST_LISTED), ...more];
  return [warning(lines.join('\n'), 'Nothing reads them any more. Delete them to clear this warning.')];
}

export function checkHome(): Finding[] {
  let nearest = homePath();
  while (!existsSync(nearest)) nearest = dirname(nearest);
  if (!statSync(nearest).isDirectory()) throw new Error(`${nearest} is not a folder.`);
  accessSync(nearest, constants.W_OK);
  const { bavail, bsize } = statfsSync(nearest);
  const isFull = bavail * bsize < 2 ** 20;
  const found = isFull ? problem(`The disk of ${homePath()} is full.`, 'Make room on it.') : ok(homePath());
  return [found, ...checkDamaged()];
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
