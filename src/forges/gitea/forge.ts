import { RalphError } from '../../loop/errors.js';
import type { MergeResult } from '../../loop/job.js';
import { markdownOf, type Note } from '../comment.js';
import { MERGE_METHODS, type Description, type Forge, type ListedPull, type MergeMethod } from '../forge.js';
import type { OwnCi, Pull, Route, Site, Use } from '../forge.js';
import { Refusal } from '../refusal.js';
import { GITEA, GiteaApi } from './api.js';
import { logOf, requireLogs } from './logs.js';
import { readPull, type Line, type PullNode } from './read-pull.js';
import { GiteaTracker } from './issues.js';

const listedOf = ({ number, html_url, title, body }: PullNode): ListedPull => ({
  id: String(number),
  url: html_url,
  title,
  body,
});

export class GiteaForge implements Forge {
  readonly name = GITEA;
  readonly issues: GiteaTracker;
  private readonly api: GiteaApi;

  constructor(site: Site) {
    this.api = new GiteaApi(site);
    this.issues = new GiteaTracker(this.api);
  }

  async checkAccess(use: Use, base: string): Promise<void> {
    await this.api.repository();
    await this.api.requireScope('pulls', 'write:repository');
    if (use === 'open') return;
    // The conversation of a pull request is that of an issue.
    await this.api.requireScope('issues/1/comments', 'write:issue');
    await this.api.requirePeople();
    await requireLogs(this.api);
    if (use !== 'merge') return;
    const branch = await this.api.get<{ user_can_merge: boolean }>(`branches/${encodeURIComponent(base)}`);
    if (!branch.user_can_merge) throw new RalphError(`The user of GITEA_TOKEN may not merge into ${base}.`);
  }

  /** Gitea's own lookup by branch also finds closed requests, and only the first. */
  async findPull({ branch, fork }: Route): Promise<ListedPull | null> {
    const found = (await this.api.all<PullNode>('pulls?state=open')).find(
      ({ head, base }) =>
        head.ref === branch &&
        (fork ? head.repo?.full_name.toLowerCase() === fork.toLowerCase() : head.repo_id === base.repo_id),
    );
    return found ? listedOf(found) : null;
  }

  async openPull({ branch, base, fork }: Route, { title, body }: Description): Promise<ListedPull> {
    const head = fork ? `${fork.split('/')[0]}:${branch}` : branch;
    return listedOf(await this.api.send<PullNode>('POST', 'pulls', { head, base, title, body }));
  }

  async describePull(id: string, { title, body }: Description): Promise<void> {
    await this.api.send('PATCH', `pulls/${id}`, { title, body });
  }

  readPull(id: string): Promise<Pull> {
    return readPull(this.api, id);
  }

  async ownCi(): Promise<OwnCi> {
    const { has_actions } = await this.api.repository();
    return {
      paths: has_actions ? ['.gitea/workflows', '.forgejo/workflows', '.github/workflows'] : [],
      hint: "See the repository's Actions page",
    };
  }

  logOf(job: string): Promise<string> {
    return logOf(this.api, job);
  }

  rerun(): Promise<void> {
    return Promise.reject(new Refusal("Gitea's API cannot run a job again.", 404));
  }

  /** A reply to a thread is a review with one comment on the same line. */
  async reply(pullId: string, threadId: string | null, note: Note): Promise<void> {
    const body = markdownOf(note);
    if (threadId === null) return void (await this.api.send('POST', `issues/${pullId}/comments`, { body }));
    const [path, new_position, old_position] = JSON.parse(threadId) as Line;
    const comments = [{ path, new_position, old_position, body }];
    await this.api.send('POST', `pulls/${pullId}/reviews`, { event: 'COMMENT', comments });
  }

  async mergeMethods(): Promise<MergeMethod[]> {
    const { allow_squash_merge, allow_merge_commits, allow_rebase } = await this.api.repository();
    const allowed = { squash: allow_squash_merge, merge: allow_merge_commits, rebase: allow_rebase };
    return MERGE_METHODS.filter((method) => allowed[method]);
  }

  async merge({ id, head }: Pull, method: MergeMethod): Promise<MergeResult> {
    try {
      await this.api.http.send('POST', `${this.api.repo}/pulls/${id}/merge`, { Do: method, head_commit_id: head });
      return { kind: 'accepted' };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (/behind the base/i.test(error.message)) return { kind: 'behind' };
      // A review that was asked for and not given holds a protected branch, and shows nowhere else.
      const passes = /try again later|out of date|official review requests|enough approvals/i.test(error.message);
      return passes ? { kind: 'later', why: error.message } : { kind: 'refused', why: error.message };
    }
  }
}
