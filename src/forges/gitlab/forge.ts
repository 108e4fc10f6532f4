import type { MergeResult } from '../../loop/job.js';
import { markdownOf, type Note } from '../comment.js';
import type { Description, Forge, ListedPull, MergeMethod, OwnCi, Pull, Route, Site, Use } from '../forge.js';
import { requireDeveloper, requireMerging, requireScope } from './access.js';
import { GITLAB, GitLabApi, type Project } from './api.js';
import { merge } from './merge.js';
import { readPull, type RequestNode } from './read-pull.js';
import { GitLabTracker } from './issues.js';

const listedOf = ({ iid, web_url, title, description }: RequestNode): ListedPull => ({
  id: String(iid),
  url: web_url,
  title,
  body: description ?? '',
});

export class GitLabForge implements Forge {
  readonly name = GITLAB;
  readonly issues: GitLabTracker;
  private readonly api: GitLabApi;

  constructor(site: Site, serverVariables: readonly string[]) {
    this.api = new GitLabApi(site, serverVariables);
    this.issues = new GitLabTracker(this.api);
  }

  async checkAccess(use: Use, base: string): Promise<void> {
    await requireScope(this.api);
    if (use !== 'merge') return;
    await requireDeveloper(this.api, '--merge');
    await requireMerging(this.api, base);
  }

  async findPull({ branch, fork }: Route): Promise<ListedPull | null> {
    const source = fork && (await this.api.http.get<Project>(this.api.projectAt(fork)));
    const nodes = await this.api.all<RequestNode>(
      `merge_requests?state=opened&source_branch=${encodeURIComponent(branch)}`,
    );
    const found = nodes.find((node) => node.source_project_id === (source ? source.id : node.target_project_id));
    return found ? listedOf(found) : null;
  }

  /** A request from a fork is made in the fork. */
  async openPull({ branch, base, fork }: Route, { title, body }: Description): Promise<ListedPull> {
    const request = {
      source_branch: branch,
      target_branch: base,
      title,
      description: body,
      ...(fork && { target_project_id: (await this.api.settings()).id }),
    };
    const source = fork ? this.api.projectAt(fork) : this.api.project;
    return listedOf(await this.api.http.json<RequestNode>('POST', `${source}/merge_requests`, request));
  }

  async describePull(id: string, { title, body }: Description): Promise<void> {
    await this.api.send('PUT', `merge_requests/${id}`, { title, description: body });
  }

  readPull(id: string): Promise<Pull> {
    return readPull(this.api, id);
  }

  async ownCi(): Promise<OwnCi> {
    const { builds_access_level, ci_config_path } = await this.api.settings();
    return {
      paths: builds_access_level === 'disabled' ? [] : [ci_config_path || '.gitlab-ci.yml'],
      hint: 'Its rules may leave this branch out, or the commit may ask to skip it',
    };
  }

  /** A trace has marks that fold its sections, and a runner may put a time before each line, with + if it goes on. */
  async logOf(job: string): Promise<string> {
    const { text } = await this.api.http.send('GET', `${job}/trace`);
    return text
      .replace(/\n\d{4}-[\d-]+T[\d:.]+Z \w\w[OE]\+/g, '')
      .replace(/^\d{4}-[\d-]+T[\d:.]+Z \w\w[OE] /gm, '')
      .replace(/section_(?:start|end):\d+:[^\r\n]*\r/g, '');
  }

  async rerun(pipeline: string): Promise<void> {
    await this.api.http.send('POST', `${pipeline}/retry`);
  }

  async reply(pullId: string, threadId: string | null, note: Note): Promise<void> {
    const within = threadId === null ? '' : `discussions/${threadId}/`;
    await this.api.send('POST', `merge_requests/${pullId}/${within}notes`, { body: markdownOf(note) });
  }

  /** The project decides between a merge commit and a fast-forward. A request only chooses whether to squash. */
  async mergeMethods(): Promise<MergeMethod[]> {
    const { squash_option, merge_method } = await this.api.settings();
    const unsquashed = merge_method === 'ff' ? 'rebase' : 'merge';
    return squash_option === 'always' ? ['squash'] : squash_option === 'never' ? [unsquashed] : ['squash', unsquashed];
  }

  merge(pull: Pull, method: MergeMethod): Promise<MergeResult> {
    return merge(this.api, pull, method);
  }
}
