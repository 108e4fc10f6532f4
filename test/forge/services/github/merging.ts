// When GitHub merges. It asks only what the base branch's rules ask: open threads and comments do not hold it back.
import { WRITERS, type GitHubData, type Pull } from './data.js';

export const headOf = ({ repositories }: GitHubData, pull: Pull): string =>
  pull.merged?.head ?? repositories.tip(pull.owner, pull.head);

export function reviewDecisionOf({ needsApproval, reviews }: Pull): string | null {
  if (!needsApproval) return null;
  const counted = reviews.filter(({ author, state }) => WRITERS.includes(author) && /APPROVED|CHANGES/.test(state!));
  const verdicts = [...new Map(counted.map(({ author, state }) => [author, state])).values()];
  return verdicts.includes('CHANGES_REQUESTED') ? 'CHANGES_REQUESTED' : (verdicts[0] ?? 'REVIEW_REQUIRED');
}

export function mergeStateOf(data: GitHubData, pull: Pull): string {
  const head = headOf(data, pull);
  if (!data.repositories.mergedTree(pull.base, head)) return 'DIRTY';
  const results = data.checks.resultsOf(head);
  const isApproved = (reviewDecisionOf(pull) ?? 'APPROVED') === 'APPROVED';
  if (!isApproved || data.checks.required.some((name) => results.get(name) !== 'SUCCESS')) return 'BLOCKED';
  return [...results.values()].every((result) => result === 'SUCCESS') ? 'CLEAN' : 'UNSTABLE';
}

export function merge(data: GitHubData, pull: Pull, expectedHead: string, method: string): void {
  const head = headOf(data, pull);
  if (head !== expectedHead) throw new Error('Head branch was modified. Review and try the merge again.');
  if (pull.state !== 'OPEN' || !['CLEAN', 'UNSTABLE'].includes(mergeStateOf(data, pull)))
    throw new Error('Pull Request is not mergeable');
  if (!data.methods.includes(method)) throw new Error(`The method ${method} is not allowed on this repository.`);
  if (data.rulesetMethods?.includes(method) === false) throw new Error('Repository rule violations found');
  data.repositories.merge(pull.base, head, pull.title, method !== 'merge');
  Object.assign(pull, { state: 'MERGED', merged: { head, method } });
  for (const issue of data.issues) if (new RegExp(`Closes #${issue.number}\\b`).test(pull.body)) issue.state = 'CLOSED';
}
