// What a job tells its issue: an agent's question, the status comment, the link and the state.
import type { Note } from '../../forges/comment.js';
import { describeEvidence } from '../../loop/evidence.js';
import { formatCost, plural } from '../../loop/format.js';
import type { LoopStatus } from '../../loop/status.js';
import type { JobIssue } from '../forge/job-record.js';
import { ourStatusOn, remarksOn } from '../forge/issue-trust.js';
import { textForOthers } from '../publish/outgoing.js';
import { endOfJobRun } from './job-run.js';
import type { Job } from './job.js';

export type JobProgress = Pick<LoopStatus, 'state' | 'outcome' | 'reason'>;

/** Keeps the job run's question for the status comment. Only remarks that come after it answer it. */
export async function keepQuestion(job: Job): Promise<void> {
  const [own, tracker, { kind }] = [job.issue, await job.tracker(), job.currentRun.purpose];
  if (own.question || (kind !== 'plan' && kind !== 'issue')) return;
  const issue = await tracker.read(own.number);
  const text = await textForOthers(job.run, endOfJobRun(job).reason ?? '');
  const answerAt = tracker.commentCommand(issue.id) ?? `# Answer in a comment at ${issue.url}`;
  job.update({
    issue: { ...own, answerAt, url: issue.url, question: { text, kind, heard: remarksOn(issue).map(({ id }) => id) } },
  });
}

function paragraphsOf(status: LoopStatus, { question }: JobIssue): Note['paragraphs'] {
  const { state, outcome, reason, pullRequest, iterations } = status;
  const progress = outcome
    ? `ended ${outcome}. ${reason}`
    : state === 'waiting'
      ? `waiting for ${reason}.`
      : 'at work.';
  const paragraphs: Note['paragraphs'] = [{ kind: 'text', text: `ralph-client: ${progress}` }];
  if (question && !outcome)
    paragraphs.push(
      { kind: 'quote', text: question.text },
      { kind: 'text', text: 'Anyone with write access can answer in a comment.' },
    );
  if (pullRequest) paragraphs.push({ kind: 'link', text: pullRequest });
  const used = [describeEvidence(status), `${plural(iterations, 'iteration')}, ${formatCost(status)}`];
  if (iterations > 0) paragraphs.push({ kind: 'text', text: used.filter(Boolean).join('; ') });
  return paragraphs;
}

/** Brings the status comment up to date. The issue is read first, so a retry finds the comment that it made. */
export async function reportOnIssue(job: Job, { state, outcome, reason }: JobProgress): Promise<void> {
  const [own, tracker] = [job.issue, await job.tracker()];
  const status = { ...job.record.status, state, outcome, reason: reason && (await textForOthers(job.run, reason)) };
  const paragraphs = paragraphsOf(status, own);
  const reported = JSON.stringify(paragraphs);
  if (reported === own.reported) return;
  const earlier = ourStatusOn(await tracker.read(own.number));
  await tracker.comment(
    own.number,
    { mark: { kind: 'status', about: own.labelledAt }, paragraphs },
    earlier?.id ?? null,
  );
  job.update({ issue: { ...own, reported } });
}

export async function claimIssue(job: Job): Promise<void> {
  await (await job.tracker()).claim(job.issue.number);
}

export async function linkIssue(job: Job): Promise<void> {
  const { pullRequest } = job.record.status;
  if (pullRequest) await (await job.tracker()).link(job.issue.number, pullRequest);
}

/** A merge may have closed it already. */
export async function finishIssue(job: Job): Promise<void> {
  const tracker = await job.tracker();
  if ((await tracker.read(job.issue.number)).isOpen) await tracker.finish(job.issue.number);
}
