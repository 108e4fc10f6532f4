// Presents a folder's requests as the issues of a tracker. A queued request appears as a labelled issue.
import type { Comment, Person } from '../../forges/comment.js';
import type { Issue, ListedIssue, Tracker } from '../../forges/tracker.js';
import { readJob } from '../forge/job-record.js';
import { changeRequest, listRequests, loadRequest, requestLoopOf, type WorkRequest } from './request-record.js';
import { awaitsJob, obstacleTo } from './request-status.js';

export const QUEUED_LABEL = 'queued';

const iso = (ms: number): string => new Date(ms).toISOString();

/** The service has let them in. */
const writer = (name: string): Person => ({ name, role: 'writer', isUs: false });

const commentOf = ({ atMs, by, question, text }: WorkRequest['remarks'][number], index: number): Comment => ({
  id: String(index),
  body: question ? `An earlier call asked: ${question}\n\nThe answer: ${text}` : text,
  author: writer(by),
  at: iso(atMs),
});

function listedOf(request: WorkRequest): ListedIssue {
  const obstacle = obstacleTo(request);
  return {
    id: request.name,
    createdAt: iso(request.addedAtMs),
    updatedAt: request.queuedAt,
    priority: 0,
    isBlocked: obstacle !== null,
    blockedUntilMs: obstacle?.untilMs,
  };
}

/** The inbox and `list` show a request from its job's record, so there is no comment, claim or link to keep. */
export class LocalTracker implements Tracker {
  readonly name = 'this machine';

  /** `loop` is any loop of the folder. */
  constructor(private readonly loop: string) {}

  list(): Promise<{ issues: ListedIssue[]; requests: number }> {
    const waiting = listRequests(this.loop).filter((request) => awaitsJob(request, readJob(request.asked.loop)));
    return Promise.resolve({ issues: waiting.map(listedOf), requests: 1 });
  }

  read(id: string): Promise<Issue> {
    const { title, text, closed, queuedAt, by, remarks } = loadRequest(requestLoopOf(this.loop, id));
    return Promise.resolve({
      id,
      url: '',
      title,
      body: text,
      isOpen: !closed,
      isBlocked: false,
      labels: queuedAt ? [QUEUED_LABEL] : [],
      changes: queuedAt ? [{ at: queuedAt, by: writer(by), label: QUEUED_LABEL }] : [],
      comments: remarks.map(commentOf),
    });
  }

  async finish(id: string): Promise<void> {
    await changeRequest(requestLoopOf(this.loop, id), () => ({ closed: 'landed' }));
  }

  idOf = (typed: string): string => typed;
  checkAccess = (): Promise<void> => Promise.resolve();
  comment = (): Promise<void> => Promise.resolve();
  claim = (): Promise<void> => Promise.resolve();
  link = (): Promise<void> => Promise.resolve();
  referenceTo = (): string => '';
  commentCommand = (): null => null;
}
