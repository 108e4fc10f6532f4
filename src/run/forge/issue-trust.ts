// Decides whether an issue can be trusted: who wrote its text, and who labelled it. The rule is the same on every
// tracker.
import { isRemark, markIn, type Comment } from '../../forges/comment.js';
import type { Issue } from '../../forges/tracker.js';

export interface IssueTrust {
  /** When a writer last labelled it, or '' if none has. */
  labelledAt: string;
  /** Why its text does not count, if it does not. */
  distrust: string | null;
}

/** A writer's label vouches for the text as it was then. With no label given, any does, and so does a writer's own text. */
export function trustIn({ changes }: Issue, label: string | null): IssueTrust {
  const labellings = changes.filter((change) => change.label !== null && change.by.role === 'writer');
  const times = labellings.flatMap((change) => (label === null || change.label === label ? change.at : []));
  const labelledAt = times.toSorted((a, b) => Date.parse(b) - Date.parse(a))[0] ?? '';
  if (label !== null && !labelledAt) return { labelledAt, distrust: 'Nobody with write access has labelled it.' };
  const isUnseen = (at: string): boolean => !labelledAt || Date.parse(at) >= Date.parse(labelledAt);
  const stranger = changes.find(({ label: added, by, at }) => added === null && by.role !== 'writer' && isUnseen(at));
  const advice = 'who has no write access. Read it, then label it anew.';
  return { labelledAt, distrust: stranger ? `It may have newer text from ${stranger.by.name}, ${advice}` : null };
}

export const remarksOn = ({ comments }: Issue): Comment[] => comments.filter(isRemark);

export const ourStatusOn = ({ comments }: Issue): Comment | undefined =>
  comments.find((comment) => comment.author.isUs && markIn(comment)?.kind === 'status');

/** The labellings that any runner has claimed in its status comment. */
export const claimsOn = ({ comments }: Issue): string[] =>
  comments.flatMap((comment) => {
    const mark = markIn(comment);
    return mark?.kind === 'status' && (comment.author.isUs || comment.author.role === 'writer') ? mark.about : [];
  });
