import { runCommand } from '../exec/command.js';
import type { RunLocation } from '../store/location.js';
import type { Run } from '../store/run.js';

/** Pushes the run's branch, never by force. Returns why that failed, or null. */
export async function push(run: Run, { repo, remote }: RunLocation, logDir: string): Promise<string | null> {
  if (!repo?.branch || !remote) return null;
  const argv = ['git', 'push', '--quiet', '--set-upstream', remote, `refs/heads/${repo.branch}`];
  const command = { argv, cwd: repo.root, env: { ...run.forgeEnv, GIT_TERMINAL_PROMPT: '0' } };
  const { passed, how, excerpt } = await runCommand(run, logDir, command);
  return passed ? null : `The push to ${remote} failed (${how}): ${excerpt.slice(0, 400)}`;
}
