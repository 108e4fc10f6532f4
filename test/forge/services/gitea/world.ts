import { FORGES } from '../../../../src/forges/registry.js';
import { Project } from '../../../support/project.js';
import { scratch, until } from '../../../support/scratch.js';
import { pushTo } from '../repositories.js';
import type { ForgeWorld } from '../world.js';
import { PASSWORD, startGitea } from './server.js';

export const SCOPES = ['write:repository', 'write:issue', 'read:user'];
const STATUSES = { pending: 'pending', passed: 'success', failed: 'failure' };
const PRIORITY_LABELS = { urgent: 'Priority/Critical', low: 'Priority/Low' };

const withLogin = (url: string, who: string, secret: string) => url.replace('//', `//${who}:${secret}@`);

/** Gitea's times are whole seconds, and the adapter allows one more for a labelling to be written. */
function inTwoSeconds() {
  const laterMs = (Math.floor(Date.now() / 1000) + 2) * 1000;
  return until(() => Date.now() >= laterMs);
}

let count = 0;

/** A new repository, which belongs to the person `acme` unless an organisation is named. */
export async function giteaWorld(organisation?: string) {
  const gitea = await startGitea();
  const name = `app${++count}`;
  const path = `${organisation ?? 'acme'}/${name}`;
  const ask = (who: string, method: string, route: string, body?: object) =>
    gitea.ask(who, method, `repos/${path}${route}`, body);
  await gitea.ask('acme', 'POST', organisation ? `orgs/${organisation}/repos` : 'user/repos', { name });
  for (const who of ['runner', 'maintainer'])
    await ask('acme', 'PUT', `/collaborators/${who}`, { permission: 'write' });
  const url = `${gitea.proxy.origin}/${path}`;
  const env = { GITEA_TOKEN: await gitea.tokenOf('runner', SCOPES), RALPH_POLL_INTERVAL: '0.2s' };
  const readingToken = await gitea.tokenOf('runner', ['read:repository', 'read:issue', 'read:user']);
  const forge = (given: Record<string, string> = env) => FORGES.gitea.open({ url, dir: scratch(), env: given });
  const labels = new Map<string, Promise<number>>();
  const labelId = (label: string) => {
    const create = async () => (await ask('maintainer', 'POST', '/labels', { name: label, color: '#336699' })).id;
    return labels.get(label) ?? labels.set(label, create()).get(label)!;
  };
  Object.assign(gitea.proxy, { writes: [], afterWrite: () => {} });

  const world: ForgeWorld = {
    server: gitea.proxy,
    env,
    readOnlyEnv: { GITEA_TOKEN: readingToken },
    hasStates: false,
    forge,
    tracker: async (given) => (await forge(given)).issues,
    async addIssue({ title, body, author = 'maintainer', priority }) {
      const ids = priority ? [await labelId(PRIORITY_LABELS[priority])] : [];
      return String((await ask(author, 'POST', '/issues', { title, body, labels: ids })).number);
    },
    async label(id, label) {
      await inTwoSeconds();
      await ask('maintainer', 'POST', `/issues/${id}/labels`, { labels: [await labelId(label)] });
    },
    unlabel: async (id, label) => ask('maintainer', 'DELETE', `/issues/${id}/labels/${await labelId(label)}`),
    editBody: (id, who, body) => inTwoSeconds().then(() => ask(who, 'PATCH', `/issues/${id}`, { body })),
    commentOnIssue: (id, who, body) => ask(who, 'POST', `/issues/${id}/comments`, { body }),
    block: (id, blockerId) =>
      ask('maintainer', 'POST', `/issues/${id}/dependencies`, {
        owner: path.split('/')[0],
        repo: name,
        index: Number(blockerId),
      }),
    closeIssue: (id) => ask('maintainer', 'PATCH', `/issues/${id}`, { state: 'closed' }),
    async issue(id) {
      const { state } = await ask('acme', 'GET', `/issues/${id}`);
      const comments = await ask('acme', 'GET', `/issues/${id}/comments`);
      const notified = [];
      for (const who of ['maintainer', 'stranger']) {
        const mentioning = await ask('acme', 'GET', `/issues?state=all&mentioned_by=${who}`);
        if (mentioning.some(({ number }) => String(number) === id)) notified.push(who);
      }
      return {
        state: state === 'open' ? 'open' : 'done',
        comments: comments.map(({ body }) => body),
        links: [],
        notified,
      };
    },
    // Gitea has no rate limit of its own. This is what a proxy in front of it says.
    limitRate: () => gitea.proxy.troubles.push([429, 'Too Many Requests', { 'retry-after': '2' }]),
    project(machine, options) {
      const project = new Project(machine, { ...options, env: { ...env, ...options.env } });
      project.git('remote', 'add', 'origin', `${url}.git`);
      project.git('config', 'credential.helper', '!echo username=runner; echo "password=$GITEA_TOKEN"; true');
      // The proxy cannot answer while this process waits for git.
      project.git('push', withLogin(`${gitea.origin}/${path}.git`, 'acme', PASSWORD), 'main');
      return until(async () => !(await ask('acme', 'GET', '')).empty && project) as Promise<Project>;
    },
    push: (branch, files, message) =>
      pushTo(withLogin(`${gitea.origin}/${path}.git`, 'maintainer', PASSWORD), branch, files, message),
    async read(ref, file) {
      const found = await ask('acme', 'GET', `/contents/${file}?ref=${ref}`).catch(() => null);
      return found && atob(found.content).trimEnd();
    },
    allowMerging: (methods) =>
      ask('acme', 'PATCH', '', {
        has_pull_requests: true,
        allow_squash_merge: methods.includes('squash'),
        allow_merge_commits: methods.includes('merge'),
        allow_rebase: methods.includes('rebase'),
      }),
    setCheck: (commit, state, description) =>
      ask('maintainer', 'POST', `/statuses/${commit}`, { context: 'test', state: STATUSES[state], description }),
    review: (id, who, verdict, body) =>
      ask(who, 'POST', `/pulls/${id}/reviews`, {
        event: verdict === 'approves' ? 'APPROVED' : 'REQUEST_CHANGES',
        body,
      }),
    commentOnPull: (id, who, body) => ask(who, 'POST', `/issues/${id}/comments`, { body }),
    async addThread(id, who, file, body) {
      const comments = [{ path: file, new_position: 1, body }];
      const review = await ask(who, 'POST', `/pulls/${id}/reviews`, { event: 'COMMENT', comments });
      const [comment] = await ask(who, 'GET', `/pulls/${id}/reviews/${review.id}/comments`);
      const fields = { action: 'Resolve', comment_id: String(comment.id), origin: 'timeline' };
      return () => gitea.submit('maintainer', `${path}/issues/resolve_conversation`, fields);
    },
  };
  return { ...world, gitea, ask, url };
}
