import { TRACKERS } from '../../../../src/forges/registry.js';
import type { TrackerWorld } from '../world.js';
import { documentWith, plainTextOf } from './documents.js';
import { EMAIL, GATEWAY, startJira, TOKENS } from './server.js';
import { statusShape, USERS, type Jira } from './state.js';

const PRIORITIES = { urgent: 0, medium: 2, low: 3 };

export async function jiraWorld(): Promise<TrackerWorld & { jira: Jira }> {
  const jira = await startJira();
  const { server } = jira;
  const env = { JIRA_URL: server.origin, JIRA_EMAIL: EMAIL, JIRA_API_TOKEN: TOKENS.plain };

  return {
    jira,
    server,
    env,
    readOnlyEnv: { ...env, JIRA_URL: server.origin + GATEWAY, JIRA_API_TOKEN: TOKENS.readOnly },
    hasStates: true,
    tracker: (given = env) => TRACKERS.jira.open({ url: '', dir: '', env: given }),
    addIssue({ title, body, author = 'maintainer', priority }) {
      const description = body ? documentWith(body) : null;
      return jira.addIssue({
        summary: title,
        description,
        creator: USERS[author],
        priority: PRIORITIES[priority ?? 'medium'],
      }).key;
    },
    label: (id, name) => jira.setLabels(jira.issue(id), USERS.maintainer, [...jira.issue(id).labels, name]),
    unlabel: (id, name) =>
      jira.setLabels(
        jira.issue(id),
        USERS.maintainer,
        jira.issue(id).labels.filter((each) => each !== name),
      ),
    editBody(id, who, body) {
      const issue = jira.issue(id);
      jira.record(issue, USERS[who], 'description', issue.description && plainTextOf(issue.description), body);
      issue.description = documentWith(body);
    },
    commentOnIssue: (id, who, body) => jira.addComment(jira.issue(id), USERS[who], documentWith(body)),
    block: (id, blockerId) => jira.issue(id).blockers.push(jira.issue(blockerId)),
    closeIssue: (id) => jira.setStatus(jira.issue(id), USERS.maintainer, 'Done'),
    issue(id) {
      const { status, comments, links, notified } = jira.issue(id);
      const category = statusShape(status).statusCategory.key;
      return {
        state: category === 'done' ? 'done' : category === 'new' ? 'open' : 'started',
        comments: comments.map(({ body }) => plainTextOf(body)),
        links: links.map(({ url }) => url),
        notified,
      };
    },
    limitRate() {
      const reset = new Date(Date.now() + 2000).toISOString();
      const headers = { 'retry-after': '2', 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': reset };
      server.troubles.push([429, { errorMessages: ['Rate limit exceeded.'] }, headers]);
    },
  };
}
