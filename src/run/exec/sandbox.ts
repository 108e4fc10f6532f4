import { join } from 'node:path';
import type { Repository } from '../../host/git/repository.js';
import { confine } from '../../host/process/sandbox.js';
import type { Command } from '../../host/process/supervise.js';
import type { Run } from '../store/run.js';

/** Where a command runs. */
export interface Place {
  dir: string;
  repo: Repository | null;
  /** On top of the run's environment. */
  variables: Record<string, string>;
}

/** The command under `--sandbox`, if that is on. What the runner itself will run or obey later stays read-only. */
export function sandboxed(run: Run, { dir, repo }: Place, command: Command, alsoWritable: string[] = []): Command {
  if (!run.settings().sandbox) return command;
  const git = repo ? ['config', 'hooks', 'ralph.lock'].map((name) => join(repo.commonDir, name)) : [];
  const pointers =
    repo && repo.gitDir !== repo.commonDir ? [join(repo.root, '.git'), join(repo.gitDir, 'commondir')] : [];
  return confine(command, {
    writable: [...(repo ? [repo.root, repo.commonDir] : [dir]), ...alsoWritable],
    frozen: [...git, ...pointers, ...['ralph.toml', 'ralph-local.toml', '.env'].map((name) => join(dir, name))],
  });
}
