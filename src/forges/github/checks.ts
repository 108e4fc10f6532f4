// The checks of a commit, from GitHub's check runs and commit statuses.
import { failureState, type Check } from '../forge.js';

export interface CheckNode {
  id: string;
  name: string;
  isRequired: boolean;
  summary: string | null;
  /** A commit status has a state. A check run has the rest, and a conclusion once it has completed. */
  state?: string;
  conclusion?: string | null;
  databaseId?: number;
  checkSuite?: {
    app: { id: string } | null;
    workflowRun: { databaseId: number; event: string; workflow: { name: string } } | null;
  };
}

export const CHECK = `
  ... on CheckRun { id name conclusion summary databaseId isRequired(pullRequestNumber: $number)
    checkSuite { app { id } workflowRun { databaseId event workflow { name } } } }
  ... on StatusContext { id name: context state summary: description isRequired(pullRequestNumber: $number) }`;

function stateOf({ conclusion, state, summary }: CheckNode): Check['state'] {
  const result = conclusion ?? state ?? 'PENDING';
  if (['SUCCESS', 'NEUTRAL', 'SKIPPED'].includes(result)) return 'passed';
  if (['PENDING', 'EXPECTED'].includes(result)) return 'pending';
  if (result === 'ACTION_REQUIRED') return 'needs-person';
  return state ? failureState(summary ?? '') : 'failed';
}

/** A run that a later one has replaced stays in the list. A queued run has no start time, so ids give the order. */
function newestOf(nodes: CheckNode[]): CheckNode[] {
  const keyOf = ({ name, checkSuite }: CheckNode): string =>
    JSON.stringify([name, checkSuite?.app?.id, checkSuite?.workflowRun?.workflow.name, checkSuite?.workflowRun?.event]);
  const inOrder = nodes.toSorted((a, b) => (a.databaseId ?? 0) - (b.databaseId ?? 0));
  return [...new Map(inOrder.map((node) => [keyOf(node), node])).values()];
}

export function checksOf(nodes: CheckNode[]): Check[] {
  // Where the rules require nothing, they excuse nothing either.
  const hasRequired = nodes.some(({ isRequired }) => isRequired);
  return newestOf(nodes).map((node) => {
    const run = node.checkSuite?.workflowRun?.databaseId;
    return {
      id: node.id,
      name: node.name,
      state: stateOf(node),
      isOptional: hasRequired && !node.isRequired,
      summary: node.summary ?? '',
      job: run ? String(node.databaseId) : null,
      rerun: run ? String(run) : null,
    };
  });
}
