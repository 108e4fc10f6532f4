// The inbox's items for a request: its question, its finished branch, or its failure.
import { Git } from '../../host/git/git.js';
import { commandLine } from '../../loop/command-line.js';
import { describeEvidence } from '../../loop/evidence.js';
import { formatCost, plural } from '../../loop/format.js';
import type { RequestRow } from '../../loop/request.js';
import type { RunSummary } from '../plan/run-history.js';
import { requestStatusWithGit, workOf } from '../requests/request-branch.js';
import { earlierOf, type WorkRequest } from '../requests/request-record.js';
import { requestVersion, rowOf } from '../requests/request-status.js';
import type { Found } from './inbox-item.js';

/** Its limits count all its runs, so one that it has reached must be raised. */
function moreBudget({ outcome, costUsd, maxCostUsd, iterations, maxIterations }: RequestRow): string[] {
  if (outcome !== 'limit') return [];
  if (maxCostUsd > 0 && costUsd >= maxCostUsd) return ['--max-cost', String(Math.ceil(costUsd + maxCostUsd))];
  return maxIterations > 0 && iterations >= maxIterations ? ['--max-iterations', String(2 * iterations)] : [];
}

function describeWork(request: WorkRequest, row: RequestRow, runs: RunSummary[]): Partial<Found> & { text: string } {
  const landed = runs.flatMap(({ attempts }) => attempts).filter(({ commit }) => commit);
  const earlier = earlierOf(request);
  const used = [describeEvidence(row), plural(row.iterations, 'iteration'), formatCost(row)].filter(Boolean).join(', ');
  const lines = [
    `It is finished, on ${row.branch} (${used}).`,
    ...(earlier && !earlier.closed ? [`Landing it also lands ${earlier.name}, which it builds on.`] : []),
    ...landed.flatMap(({ flags }) => flags.map((flag) => `Flag: ${flag}`)),
  ];
  const { shown = [], artifacts = [] } = landed.at(-1) ?? {};
  return { text: lines.join('\n'), shown, artifacts };
}

/** `name` is what commands take for it. */
export async function requestItems(request: WorkRequest, name: string, runs: RunSummary[]): Promise<Found[]> {
  const git = new Git(request.asked.dir, process.env);
  const row = rowOf(request, await requestStatusWithGit(git, request));
  const { state, question, title, branch, outcome, reason, run } = row;
  if (!question && !['ready', 'unfinished', 'stopped'].includes(state)) return [];
  const commit = await workOf(git, request);
  const version = requestVersion(request, commit);
  const [land, drop, answer] = [
    commandLine('land', name),
    commandLine('drop', name),
    commandLine('answer', name, 'TEXT'),
  ];
  const common = {
    key: `request ${version}`,
    atMs: runs.at(-1)?.endedAtMs ?? request.addedAtMs,
    request: request.name,
    task: { id: request.name, title, hasOwnId: false },
    run,
    commit,
    version,
  };
  if (question) return [{ ...common, kind: 'question', text: question, command: answer, alternatives: [drop] }];
  if (state === 'ready') {
    const alternatives = [commandLine('diff', name), drop];
    return [{ ...common, ...describeWork(request, row, runs), kind: 'branch', branch, command: land, alternatives }];
  }
  return [
    {
      ...common,
      kind: 'run',
      text: `It ended ${outcome}: ${reason}`,
      closingMessage: runs.at(-1)?.attempts.at(-1)?.closingMessage ?? '',
      command: commandLine('retry', name, ...moreBudget(row)),
      alternatives: [...(commit && !row.pullRequest ? [land] : []), drop],
    },
  ];
}
