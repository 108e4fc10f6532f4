// The status of a queue.
import type { ListedIssue } from '../../forges/tracker.js';
import { commandLine, projectOf } from '../../loop/command-line.js';
import { listSome, plural } from '../../loop/format.js';
import type { Ending } from '../../loop/outcomes.js';
import { addSpend, NO_SPEND } from '../../loop/spend.js';
import { blankStatus, endedStatus, type LoopStatus } from '../../loop/status.js';
import type { JobRecord } from '../forge/job-record.js';
import { runOf } from '../store/run.js';
import { isOpen, numberIn, type Queue } from './queue-source.js';

const MOST_SHOWN = 20;

/** The job's own workflow knows the details, so this names the command that asks it. */
function awaitedBy({ request, issue, pull, errand: jobRun, lastRun }: JobRecord): string | undefined {
  if (!jobRun || jobRun.run !== lastRun) return undefined;
  const awaited = issue?.question ? 'an answer' : pull && `pull request ${pull}`;
  return awaited ? `${awaited}; see \`${commandLine('status', projectOf(request.loop))}\`` : undefined;
}

export function statusOf(
  { request, label, noun, passed, atOnce }: Queue,
  jobs: JobRecord[],
  listed: ListedIssue[],
): LoopStatus {
  const run = runOf(request);
  const held = listed.flatMap(({ id }) => (passed[id]?.why ? `Issue ${id} waits. ${passed[id].why}` : []));
  const ended = jobs.filter((job) => !isOpen(job));
  const done = ended.filter(({ status }) => status.outcome === 'complete');
  const unfinished = ended.flatMap(({ issue, status }) =>
    status.outcome === 'complete'
      ? []
      : `${noun === 'issue' ? 'Issue' : 'Request'} ${issue?.number} ended ${status.outcome}. ${status.reason}`,
  );
  const total = new Set([...listed.map(({ id }) => id), ...jobs.map(({ issue }) => issue?.number)]).size;
  const current = jobs.filter(isOpen).map((job, index) => {
    const { issue } = job;
    const seq = issue?.isRequest ? index + 1 : numberIn(issue?.number);
    return { seq, iteration: seq, title: run.safe(issue?.title ?? '', 100), lane: null, waitsFor: awaitedBy(job) };
  });
  return {
    ...blankStatus(run.ref),
    ...jobs.map(({ status }) => status).reduce(addSpend, NO_SPEND),
    current,
    parallel: atOnce,
    startedAt: new Date(request.startedAtMs).toISOString(),
    ...(current.length === 0 && {
      state: 'waiting',
      reason: noun === 'issue' ? run.safe(`an issue labelled ${label}`) : 'the time of a request',
    }),
    iterations: jobs.reduce((sum, { status }) => sum + status.iterations, 0),
    tasks: {
      total,
      done: done.length,
      open: total - done.length,
      blocked: listed.filter(({ isBlocked }) => isBlocked).length,
    },
    warnings: [...unfinished, ...held].slice(0, MOST_SHOWN).map((line) => run.safe(line)),
  };
}

export function endingAfter({ noun }: Queue, jobs: JobRecord[]): Ending {
  const left = jobs.filter(({ status }) => status.outcome !== 'complete' && status.outcome !== 'stopped');
  const taken = `${plural(jobs.length, noun)} taken`;
  if (left.length === 0) return { outcome: 'complete', reason: `${taken}, and no other is ready.` };
  return {
    outcome: 'needs-human',
    reason: `${taken}. These need a person: ${listSome(left.map(({ issue }) => String(issue?.number)))}.`,
  };
}

/** A standing queue outlasts a daily or monthly cap. */
export function statusWhenHeld({ once }: Queue, status: LoopStatus, held: Ending, isBusy: boolean): LoopStatus {
  if (isBusy) return { ...status, warnings: [held.reason, ...status.warnings] };
  return held.outcome === 'limit' && !once ? { ...status, reason: held.reason } : endedStatus(status, held);
}
