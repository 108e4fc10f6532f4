import { FORGES } from '../../../../src/forges/registry.js';
import { Project } from '../../../support/project.js';
import type { ForgeWorld } from '../world.js';
import { addNote } from './notes.js';
import { addThread, changeLabel, editDescription, review } from './people.js';
import { setJob } from './pipelines.js';
import { startGitLab, TOKENS } from './server.js';
import { PROJECT, type GitLab, type Issue } from './state.js';

const JOB_STATUSES = { pending: 'running', passed: 'success', failed: 'failed' };

export async function gitLabWorld(): Promise<ForgeWorld & { gitLab: GitLab }> {
  const gitLab = await startGitLab();
  const { server, repositories, settings } = gitLab;
  const maintainer = gitLab.user('maintainer');
  const env = { GITLAB_HOST: server.origin, GITLAB_TOKEN: TOKENS.api };
  const forge = (given: Record<string, string> = env) =>
    FORGES.gitlab.open({ url: `${server.origin}/${PROJECT.path}`, dir: repositories.root, env: given });

  return {
    gitLab,
    server,
    env,
    readOnlyEnv: { ...env, GITLAB_TOKEN: TOKENS.readOnly },
    hasStates: false,
    forge,
    tracker: async (given) => (await forge(given)).issues,

    addIssue({ title, body, author = 'maintainer', priority }) {
      const item = gitLab.newItem(gitLab.issues.length + 1, gitLab.user(author), title, body ?? null);
      const issue: Issue = { ...item, labelEvents: [], blockers: [] };
      gitLab.issues.push(issue);
      if (priority) changeLabel(gitLab, issue, maintainer, 'add', `priority::${priority}`);
      return String(issue.iid);
    },
    label: (id, name) => changeLabel(gitLab, gitLab.issue(id), maintainer, 'add', name),
    unlabel: (id, name) => changeLabel(gitLab, gitLab.issue(id), maintainer, 'remove', name),
    editBody: (id, who, body) => editDescription(gitLab, gitLab.issue(id), gitLab.user(who), body),
    commentOnIssue: (id, who, body) => addNote(gitLab, gitLab.issue(id), gitLab.user(who), body),
    block: (id, blockerId) => gitLab.issue(id).blockers.push(gitLab.issue(blockerId)),
    closeIssue: (id) => addNote(gitLab, gitLab.issue(id), maintainer, '/close'),
    issue(id) {
      const { state, notes, notified } = gitLab.issue(id);
      const comments = notes.flatMap(({ system, body }) => (system ? [] : body));
      return { state: state === 'opened' ? 'open' : 'done', comments, links: [], notified };
    },
    limitRate() {
      const reset = String(Math.ceil(Date.now() / 1000) + 2);
      server.troubles.push([
        429,
        'Retry later\n',
        { 'retry-after': '2', 'ratelimit-remaining': '0', 'ratelimit-reset': reset },
      ]);
    },

    project: (machine, options) =>
      repositories.adopt(
        new Project(machine, { ...options, env: { ...env, RALPH_POLL_INTERVAL: '0.5s', ...options.env } }),
      ),
    push: (branch, files, message) => repositories.push(branch, files, message),
    read: (ref, path) => repositories.read(ref, path),
    allowMerging(methods) {
      settings.merge_method = methods.includes('rebase') && !methods.includes('merge') ? 'ff' : 'merge';
      settings.squash_option = !methods.includes('squash') ? 'never' : methods.length === 1 ? 'always' : 'default_off';
    },
    setCheck: (commit, state, text = '') => setJob(gitLab, commit, { name: 'test', status: JOB_STATUSES[state], text }),
    review: (id, who, verdict, body) => review(gitLab, gitLab.request(id), gitLab.user(who), verdict, body),
    commentOnPull: (id, who, body) => addNote(gitLab, gitLab.request(id), gitLab.user(who), body),
    addThread: (id, who, path, body) => addThread(gitLab, gitLab.request(id), gitLab.user(who), path, body),
  };
}
