import { TRACKERS } from '../../../../src/forges/registry.js';
import type { TrackerWorld } from '../world.js';
import { errorBody, KEYS, startLinear } from './server.js';
import { CREATION_MS, stateCalled, USERS, type Issue, type Linear } from './state.js';

const PRIORITIES = { urgent: 1, low: 4 };

export async function linearWorld(): Promise<TrackerWorld & { linear: Linear }> {
  const linear = await startLinear();
  const { server } = linear;
  const env = { LINEAR_API_URL: `${server.origin}/graphql`, LINEAR_API_KEY: KEYS.write };
  /** Late enough for a change to be an event of its own. */
  function later(id: string): Issue {
    linear.clock.skip(CREATION_MS);
    return linear.issue(id);
  }

  return {
    linear,
    server,
    env,
    readOnlyEnv: { ...env, LINEAR_API_KEY: KEYS.readOnly },
    hasStates: true,
    tracker: (given = env) => TRACKERS.linear.open({ url: '', dir: '', env: given }),
    addIssue: ({ title, body, author = 'maintainer', priority }) =>
      linear.addIssue({
        title,
        description: body ?? null,
        creator: USERS[author],
        priority: priority ? PRIORITIES[priority] : 0,
      }).identifier,
    label: (id, name) => linear.setLabel(later(id), USERS.maintainer, name, true),
    unlabel: (id, name) => linear.setLabel(later(id), USERS.maintainer, name, false),
    editBody: (id, who, body) => linear.setDescription(later(id), USERS[who], body),
    commentOnIssue: (id, who, body) => linear.addComment(linear.issue(id), { user: USERS[who], body }),
    block: (id, blockerId) => linear.relate(linear.issue(id), 'blocks', linear.issue(blockerId)),
    closeIssue: (id) => linear.setState(later(id), USERS.maintainer, stateCalled('Done')),
    issue(id) {
      const { state, comments, links, notified } = linear.issue(id);
      const shown = state.type === 'completed' ? 'done' : state.type === 'started' ? 'started' : 'open';
      return { state: shown, comments: comments.map(({ body }) => body), links, notified };
    },
    limitRate() {
      const headers = {
        'x-ratelimit-requests-remaining': '0',
        'x-ratelimit-requests-reset': String(Date.now() + 2000),
        'x-ratelimit-complexity-remaining': '2900000',
        'x-ratelimit-complexity-reset': String(Date.now() + 3600_000),
      };
      server.troubles.push([400, errorBody('Rate limit exceeded', 'ratelimited', 'RATELIMITED'), headers]);
    },
  };
}
