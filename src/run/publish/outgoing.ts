import { abbreviateHome } from '../../host/paths.js';
import { secretsIn } from '../workspace/secrets.js';
import type { Run } from '../store/run.js';
import type { BranchCommit } from './branch-log.js';

/** Text that others will read: without the run's secrets, any token that can be recognised, or the user's home folder. */
export async function textForOthers(run: Run, text: string): Promise<string> {
  const redacted = run.redact(text);
  const secrets = await secretsIn('text.md', redacted);
  return abbreviateHome(secrets.reduce((rest, secret) => rest.replaceAll(secret, '***'), redacted));
}

export async function commitForOthers(run: Run, commit: BranchCommit): Promise<BranchCommit> {
  return {
    ...commit,
    subject: await textForOthers(run, commit.subject),
    task: commit.task && (await textForOthers(run, commit.task)),
    flags: await Promise.all(commit.flags.map((flag) => textForOthers(run, flag))),
  };
}
