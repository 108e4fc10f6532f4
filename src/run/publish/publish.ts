// What leaves the machine when a run ends: the branch, and its pull request.
import { execa } from 'execa';
import { messageOf, RalphError } from '../../loop/errors.js';
import { clip, plural } from '../../loop/format.js';
import type { LoopStatus } from '../../loop/status.js';
import type { Site } from '../place/site.js';
import { collectReport } from '../report/collect.js';
import { reportMarkdown } from '../report/markdown.js';
import type { Run } from '../run.js';
import { hasNews, markUnpublished } from './pending.js';
import { push } from './push.js';

const GH_TIMEOUT_MS = 120_000;
/** GitHub refuses a longer body. */
const BODY_CHARS = 60_000;

async function gh(run: Run, site: Site, args: string[], input = ''): Promise<string> {
  const env = { ...run.env, GH_PROMPT_DISABLED: '1' };
  const options = { cwd: site.dir, env, extendEnv: false, input, timeout: GH_TIMEOUT_MS, reject: false };
  const { failed, stdout, stderr, shortMessage } = await execa('gh', args, options);
  if (failed) throw new RalphError(`gh ${args[0]} ${args[1]} failed: ${stderr || shortMessage}`);
  return stdout.trim();
}

/** Opens the branch's pull request or updates the one that is open, so a retry never makes a second. */
async function pullRequest(run: Run, site: Site, branch: string, status: LoopStatus): Promise<string> {
  const body = clip(run.redact(reportMarkdown(collectReport(run.ref, status))), BODY_CHARS);
  const listed = await gh(run, site, ['pr', 'list', '--head', branch, '--state', 'open', '--json', 'number,url,title']);
  const [open] = JSON.parse(listed || '[]') as { number: number; url: string; title?: string }[];
  const title = `${status.project}: ${status.tasks.done} of ${plural(status.tasks.total, 'task')} done`;
  if (open) {
    // A title that a person wrote stays.
    const retitle = /: \d+ of \d+ tasks? done$/.test(open.title ?? '') ? ['--title', title] : [];
    await gh(run, site, ['pr', 'edit', String(open.number), ...retitle, '--body-file', '-'], body);
    return open.url;
  }
  const base = site.userBranch && site.userBranch !== branch ? ['--base', site.userBranch] : [];
  return gh(run, site, ['pr', 'create', '--head', branch, ...base, '--title', title, '--body-file', '-'], body);
}

export async function publish(run: Run, site: Site, status: LoopStatus): Promise<LoopStatus> {
  const settings = run.settings();
  const branch = site.repo?.branch;
  if (!branch || !(settings.push || settings.pr) || run.halted) return status;
  if (!(await hasNews(run, site, branch))) return status;
  markUnpublished(run, branch, true);
  try {
    const unpushed = await push(run, site, run.path('push'));
    if (unpushed) throw new RalphError(unpushed);
    const address = settings.pr ? run.safe(await pullRequest(run, site, branch, status)) : null;
    markUnpublished(run, branch, false);
    return { ...status, pullRequest: address };
  } catch (error) {
    const problem = run.safe(messageOf(error), 500);
    if (status.outcome !== 'complete') return { ...status, warnings: [problem, ...status.warnings] };
    return { ...status, outcome: 'failed', reason: `${status.reason} ${problem} The commits are on ${branch}.` };
  }
}
