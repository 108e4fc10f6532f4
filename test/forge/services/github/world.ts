import { mentionsIn } from '../repositories.js';
import type { ForgeWorld } from '../world.js';
import type { Issue, Pull } from './data.js';
import { GitHub, machineWith, READING_TOKEN } from './index.js';

const PRIORITY_LABELS = { urgent: 'priority: critical', low: 'priority: low' };
const CONCLUSIONS = { pending: null, passed: 'SUCCESS', failed: 'FAILURE' };

export function gitHubWorld(): ForgeWorld {
  const [github, machine] = [new GitHub(), machineWith('current')];
  const { server, env, repositories, checks } = github;
  const issueOf = (id: string) => github.numbered(id) as Issue;
  const pullOf = (id: string) => github.numbered(id) as Pull;
  checks.ci = null;
  return {
    server,
    env,
    readOnlyEnv: { ...env, GH_TOKEN: READING_TOKEN },
    hasStates: false,
    forge: (given) => github.forge(machine, given),
    tracker: async (given) => (await github.forge(machine, given)).issues,
    addIssue({ title, body = '', author = 'maintainer', priority }) {
      const labels = priority ? [PRIORITY_LABELS[priority]] : [];
      return String(github.addIssue(title, { body, author, labels }, null).number);
    },
    label: (id, name) => github.label(issueOf(id), 'maintainer', name),
    unlabel: (id, name) => (issueOf(id).labels = issueOf(id).labels.filter((label) => label !== name)),
    editBody: (id, who, body) => github.edit(issueOf(id), who, body),
    commentOnIssue: (id, who, body) => issueOf(id).comments.push(github.comment(who, body)),
    block: (id, blockerId) => issueOf(id).blockedBy.push(Number(blockerId)),
    closeIssue: (id) => (issueOf(id).state = 'CLOSED'),
    issue(id) {
      const { state, comments } = issueOf(id);
      const notified = comments.flatMap(({ author, body }) => (author === 'runner' ? mentionsIn(body) : []));
      return {
        state: state === 'OPEN' ? 'open' : 'done',
        comments: comments.map(({ body }) => body),
        links: [],
        notified,
      };
    },
    limitRate() {
      const headers = { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': String(Math.ceil(Date.now() / 1000) + 2) };
      server.troubles.push([200, { errors: [{ type: 'RATE_LIMITED', message: 'API rate limit exceeded' }] }, headers]);
    },
    project: (on, options) => github.project(on, options),
    push: (branch, files, message) => repositories.push(branch, files, message),
    read: (ref, path) => repositories.read(ref, path),
    allowMerging: (methods) => (github.methods = methods),
    setCheck: (commit, state, log = '') =>
      checks.add(commit, { status: state === 'pending' ? 'QUEUED' : 'COMPLETED', conclusion: CONCLUSIONS[state], log }),
    review: (id, who, verdict, body) =>
      github.review(pullOf(id), who, verdict === 'approves' ? 'APPROVED' : 'CHANGES_REQUESTED', body),
    commentOnPull: (id, who, body) => pullOf(id).comments.push(github.comment(who, body)),
    addThread(id, who, path, body) {
      const thread = github.addThread(pullOf(id), path, who, body);
      return () => (thread.isResolved = true);
    },
  };
}
