// The decisions that an inbox item offers, the likeliest first. The terminal and the page show the same ones.
import type { InboxItem } from '../run/report/inbox-item.js';

export type Offer =
  | 'answer'
  | 'approve'
  | 'accept'
  | 'retry'
  | 'retry-from-saved'
  | 'undo'
  | 'land'
  | 'trigger'
  | 'clean'
  | 'drop'
  | 'dismiss';

export function offersOf({
  kind,
  replies,
  ref,
  commits,
  version,
  request,
}: Pick<InboxItem, 'kind' | 'replies' | 'ref' | 'commits' | 'version'> & { request?: string | null }): Offer[] {
  if (request) return [kind === 'question' ? 'answer' : kind === 'branch' ? 'land' : 'retry', 'drop', 'dismiss'];
  const retries: Offer[] = ref === null ? ['retry'] : ['retry', 'retry-from-saved'];
  const undo: Offer[] = commits.length > 0 ? ['undo'] : [];
  const offers: Record<InboxItem['kind'], Offer[]> = {
    question: ['answer', ...retries],
    waiting: replies.toReversed(),
    held: ['accept', 'answer', ...retries],
    'set-aside': [...retries, 'answer'],
    branch: ['land'],
    flag: undo,
    run: ['retry'],
    // An issue is answered on its service. A pull request's own run can be repeated.
    github: version === null ? [] : ['retry'],
    schedule: ['trigger'],
    'old-runs': ['clean'],
    landed: undo,
  };
  return [...offers[kind], 'dismiss'];
}
