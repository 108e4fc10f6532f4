// Who decided what, as reports and a task's history tell it.
import { readRequests } from '../store/control-requests.js';
import { listDecisions, type Choice, type TaskDecision } from '../store/decisions.js';
import type { RunRecord } from '../store/run-record.js';

export interface Decided {
  /** Both are null where an earlier release noted none. */
  by: string | null;
  at: string | null;
  did: 'answered' | 'commented on' | 'retried' | 'accepted' | 'undid' | 'steered' | 'approved' | 'set';
  /** A task's title, or what else was decided on. */
  about: string;
  text: string;
}

function wordsFor(choice: Choice): Pick<Decided, 'did' | 'text'> {
  if (choice.kind === 'answer') return { did: choice.isReview ? 'commented on' : 'answered', text: choice.text };
  if (choice.kind === 'undo') return { did: 'undid', text: choice.reason };
  return { did: choice.accept ? 'accepted' : 'retried', text: '' };
}

export function decidedOf({ by, atMs, task, choice }: TaskDecision): Decided {
  return { by, at: new Date(atMs).toISOString(), about: task.title, ...wordsFor(choice) };
}

function requestsIn(record: RunRecord): Decided[] {
  // A retry that joins the run sets `only`, and is told as a retry.
  const told = readRequests(record).filter((request) => request.kind !== 'set' || !request.values.only);
  return told.map((request): Decided => {
    const who = { by: request.by, at: request.atMs ? new Date(request.atMs).toISOString() : null };
    if (request.kind === 'steer') return { ...who, did: 'steered', about: 'the run', text: request.text };
    if (request.kind === 'answer') return { ...who, did: 'answered', about: 'the interview', text: '' };
    if (request.kind === 'set') return { ...who, did: 'set', about: Object.keys(request.values).join(', '), text: '' };
    const about = request.gate === 'plan' ? 'the plan' : request.gate.startsWith('specs-') ? 'the specs' : 'a step';
    return { ...who, did: 'approved', about, text: '' };
  });
}

/** What the run was told, and all that was decided about the tasks that it worked on. Oldest first. */
export function decisionsOf(record: RunRecord, titles: string[], redact: (text: string) => string): Decided[] {
  const ofTasks = listDecisions(record.loop).filter(({ task }) => titles.includes(task.title));
  return [...requestsIn(record), ...ofTasks.map(decidedOf)]
    .map((each) => ({ ...each, text: redact(each.text) }))
    .sort((a, b) => (a.at ?? '').localeCompare(b.at ?? ''));
}
