// GitHub's GraphQL endpoint, on its published schema.
import { readFileSync } from 'node:fs';
import { buildSchema, execute, OverlappingFieldsCanBeMergedRule, parse, specifiedRules, validate } from 'graphql';
import { packagePath } from '../../../../src/host/package.js';
import type { Loopback } from '../loopback.js';
import type { GitHubData, Pull } from './data.js';
import { headOf, merge } from './merging.js';
import { actor, pullNode, repositoryNode } from './nodes.js';

const SCHEMA = buildSchema(readFileSync(packagePath('node_modules/@octokit/graphql-schema/schema.graphql'), 'utf8'), {
  assumeValid: true,
});
const RULES = specifiedRules.filter((rule) => rule !== OverlappingFieldsCanBeMergedRule);

type Input = { input: Record<string, string> };

function mutationsOf(data: GitHubData, server: Loopback) {
  const change =
    (name: string, work: (input: Input['input']) => unknown) =>
    ({ input }: Input) =>
      server.change(name, () => work(input) ?? {});
  return {
    createPullRequest: change('openPull', ({ title, body, headRefName, baseRefName }) => {
      const [head, owner = 'acme'] = headRefName.split(':').reverse();
      const pull = data.addPull({ title, body, head, owner, base: baseRefName });
      headOf(data, pull);
      return { pullRequest: pullNode(data, pull) };
    }),
    mergePullRequest: change('merge', ({ pullRequestId, expectedHeadOid, mergeMethod }) =>
      merge(data, data.numbered(pullRequestId.slice(1)) as Pull, expectedHeadOid, mergeMethod.toLowerCase()),
    ),
    updateIssueComment: change('editComment', ({ id, body }) => {
      data.issues.flatMap(({ comments }) => comments).find((comment) => comment.id === id)!.body = body;
    }),
    addPullRequestReviewThreadReply: change('reply', ({ pullRequestReviewThreadId, body }) => {
      const thread = data.pulls.flatMap(({ threads }) => threads).find(({ id }) => id === pullRequestReviewThreadId)!;
      thread.comments.push(data.comment('runner', body));
    }),
  };
}

export async function answerGraphql(data: GitHubData, server: Loopback, body: Record<string, unknown>) {
  const { query, variables } = body as { query: string; variables: Record<string, unknown> };
  if (query.includes('projectCards')) return { errors: [{ message: 'Projects (classic) is being deprecated' }] };
  if (!data.hasBlockers && query.includes('blockedBy'))
    return { errors: [{ message: "Field 'blockedBy' doesn't exist on type 'Issue'" }] };
  const document = parse(query);
  const errors = validate(SCHEMA, document, RULES);
  if (errors.length > 0) return { errors };
  const rootValue = {
    repository: ({ owner }: { owner: string }) => repositoryNode(data, owner),
    viewer: actor('runner'),
    ...mutationsOf(data, server),
  };
  return execute({ schema: SCHEMA, document, rootValue, variableValues: variables });
}
