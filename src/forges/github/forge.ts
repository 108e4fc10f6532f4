import type { MergeResult } from '../../loop/job.js';
import { markdownOf, type Note } from '../comment.js';
import { MERGE_METHODS, type Description, type Forge, type ListedPull, type MergeMethod } from '../forge.js';
import type { OwnCi, Pull, Route, Site, Use } from '../forge.js';
import { ifRefused, Refusal } from '../refusal.js';
import { checkAccess } from './access.js';
import { GitHubApi } from './api.js';
import { GITHUB } from './gh.js';
import { readPull } from './read-pull.js';
import { GitHubTracker } from './issues.js';

interface Listed extends Partial<Description> {
  number: number;
  url: string;
  isCrossRepository?: boolean;
  headRepositoryOwner?: { login: string } | null;
}

interface Rule {
  type: string;
  parameters?: { allowed_merge_methods?: string[] };
}

const ALLOWED = 'squash: squashMergeAllowed merge: mergeCommitAllowed rebase: rebaseMergeAllowed';
const MOVED = /(?:Base|Head) branch was modified/i;

const ownerOf = (fork: string | null): string | undefined => fork?.split('/')[0];

export class GitHubForge implements Forge {
  readonly name = GITHUB;
  readonly issues: GitHubTracker;
  private readonly api: GitHubApi;

  constructor(site: Site) {
    this.api = new GitHubApi(site);
    this.issues = new GitHubTracker(this.api);
  }

  checkAccess(use: Use, base: string): Promise<void> {
    return checkAccess(this.api, use, base);
  }

  /** gh lists everyone's requests from a branch of that name. */
  async findPull({ branch, fork }: Route): Promise<ListedPull | null> {
    const fields = 'number,url,title,body,isCrossRepository,headRepositoryOwner';
    const args = ['pr', 'list', '--head', branch, '--state', 'open', '--limit', '1000', '--json', fields];
    const listed = JSON.parse((await this.api.gh.run(args)) || '[]') as Listed[];
    const owner = ownerOf(fork)?.toLowerCase();
    const found = listed.find((each) =>
      owner ? each.headRepositoryOwner?.login.toLowerCase() === owner : !each.isCrossRepository,
    );
    return found
      ? { id: String(found.number), url: found.url, title: found.title ?? '', body: found.body ?? '' }
      : null;
  }

  async openPull({ branch, base, fork }: Route, { title, body }: Description): Promise<ListedPull> {
    const head = fork ? `${ownerOf(fork)}:${branch}` : branch;
    const args = ['pr', 'create', '--head', head, '--base', base, '--title', title, '--body-file', '-'];
    const url = await this.api.gh.run(args, body);
    return { id: /\d*$/.exec(url)?.[0] ?? '', url, title, body };
  }

  /** Before 2.82, `gh pr edit` asks for a field that GitHub has withdrawn. */
  async describePull(id: string, { title, body }: Description): Promise<void> {
    await this.api.gh.rest('PATCH', `pulls/${id}`, { title, body });
  }

  readPull(id: string): Promise<Pull> {
    return readPull(this.api, id);
  }

  ownCi(): Promise<OwnCi> {
    return Promise.resolve({
      paths: ['.github/workflows'],
      hint: "A push with Actions' own GITHUB_TOKEN starts no workflow, and one from a fork may need approval",
    });
  }

  /** Each line begins with its time. */
  async logOf(job: string): Promise<string> {
    return (await this.api.gh.coloured(`actions/jobs/${job}/logs`)).replace(/^\uFEFF?\d{4}-[\d-]+T[\d:.]+Z /gm, '');
  }

  async rerun(run: string): Promise<void> {
    await this.api.gh.rest('POST', `actions/runs/${run}/rerun-failed-jobs`);
  }

  async reply(pullId: string, threadId: string | null, note: Note): Promise<void> {
    const body = markdownOf(note);
    if (threadId === null) await this.api.gh.rest('POST', `issues/${pullId}/comments`, { body });
    else await this.api.mutate('addPullRequestReviewThreadReply', { pullRequestReviewThreadId: threadId, body });
  }

  /** Rulesets narrow what the repository allows. Not every plan or server has them. */
  async mergeMethods(base: string): Promise<MergeMethod[]> {
    const allowed = await this.api.query<Record<MergeMethod, boolean>>('', ALLOWED, {});
    const path = `rules/branches/${encodeURIComponent(base)}?per_page=100`;
    const rules = JSON.parse(await this.api.gh.rest('GET', path).catch(ifRefused('[]', 403, 404))) as Rule[];
    const permits = (method: MergeMethod, { type, parameters }: Rule): boolean =>
      type === 'required_linear_history'
        ? method !== 'merge'
        : (parameters?.allowed_merge_methods?.includes(method) ?? true);
    return MERGE_METHODS.filter((method) => allowed[method] && rules.every((rule) => permits(method, rule)));
  }

  async merge({ id, head }: Pull, method: MergeMethod): Promise<MergeResult> {
    try {
      await this.api.gh.run(['pr', 'merge', id, `--${method}`, '--match-head-commit', head]);
      return { kind: 'accepted' };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return MOVED.test(error.message) ? { kind: 'later' } : { kind: 'refused', why: error.message };
    }
  }
}
