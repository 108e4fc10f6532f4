// Searching with JQL, in an index that lags behind the issues.
import { z } from 'zod';
import { refusal, statusShape, type Issue, type Jira } from './state.js';

/** A page may be shorter than was asked for. */
const LARGEST_PAGE = 60;
const SEARCH = {
  jql: z.string(),
  fields: z.array(z.string()).default([]),
  maxResults: z.int().max(5000).default(50),
  nextPageToken: z.string().optional(),
};

const ORDERS: Record<string, (a: Issue, b: Issue) => number> = {
  priority: (a, b) => b.priority - a.priority,
  created: (a, b) => a.created.localeCompare(b.created),
};

function conditionOf(clause: string): (issue: Issue) => boolean {
  const label = /^labels = "((?:[^"\\]|\\.)*)"$/.exec(clause)?.[1].replace(/\\(.)/g, '$1');
  if (label) return ({ labels }) => labels.some((each) => each.toLowerCase() === label.toLowerCase());
  if (clause === 'statusCategory != Done') return ({ status }) => statusShape(status).statusCategory.key !== 'done';
  throw refusal(400, `Error in the JQL Query: ${clause}`);
}

function search(issues: Issue[], jql: string): Issue[] {
  const [where, orderBy = 'created DESC'] = jql.split(' ORDER BY ');
  const conditions = where.split(/ AND (?=\w+ !?= )/).map(conditionOf);
  const found = issues.filter((issue) => conditions.every((holds) => holds(issue)));
  for (const [field, direction] of orderBy
    .split(', ')
    .map((term) => term.split(' '))
    .reverse())
    found.sort((a, b) => ORDERS[field](a, b) * (direction === 'DESC' ? -1 : 1));
  return found;
}

export function addSearchRoutes(jira: Jira): void {
  const { routes } = jira;
  /** A search finds the issues as they were at the one before. */
  let [index, nextIndex]: Issue[][] = [[], []];

  routes.add('POST /search/jql', SEARCH, ({ jql, fields, maxResults, nextPageToken }, _, { isAnonymous }) => {
    if (!nextPageToken) [index, nextIndex] = [nextIndex, jira.issues.map((issue) => ({ ...issue }))];
    const found = search(isAnonymous ? [] : index, jql);
    const start = nextPageToken ? Number(atob(nextPageToken)) : 0;
    const end = start + Math.min(maxResults, LARGEST_PAGE);
    const issues = found.slice(start, end).map((issue) => jira.issueShape(issue, fields));
    return [
      200,
      { issues, isLast: end >= found.length, ...(end < found.length && { nextPageToken: btoa(String(end)) }) },
    ];
  });

  routes.add('POST /search', SEARCH, () => refusal(410, 'This search has been removed.').answer);
}
