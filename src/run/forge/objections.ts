// Finds what reviewers ask for on a pull request, and which of it stops a merge. The rules are the same on every forge.
import { isRemark, markIn, type Comment, type Mark } from '../../forges/comment.js';
import type { Pull, Review, Thread } from '../../forges/forge.js';
import { clip, oneLine } from '../../loop/format.js';
import { visibleText } from './visible-text.js';

/** Something that a writer said, and that has no reply from us. */
export interface Request {
  /** Attempts are counted against it. */
  id: string;
  /** Null in the conversation. */
  threadId: string | null;
  place: string | null;
  /** For the agent. A bot's comment is among them if a writer spoke after it. */
  said: Comment[];
  /** The ids of the remarks that a reply answers. */
  answers: string[];
}

const HOLD = String.raw`(?:do not|don.?t) merge|hold (?:off|on|this|it)|not ready|on hold`;
const SAYS_HOLD = new RegExp(String.raw`\b(?:${HOLD})\b`, 'i');
const ONLY_HOLD = new RegExp(String.raw`^\W*(?:please\W+)?(?:${HOLD})(?:\W+(?:this|it|yet|for now|please))*\W*$`, 'i');
const GO_AHEAD =
  /^(?:lgtm|looks good(?: to me)?|approved?|go ahead|ship it|(?:ok(?:ay)? to |please )?merge(?: it)?|\+1|👍)(?:,? thanks)?[.!]*$/iu;
const HOLDING_LABEL = /(?:do.?not|don.?t).?merge|^(?:on.)?hold$/i;

const isGoAhead = ({ body }: Comment): boolean => GO_AHEAD.test(body.trim());
const asksForWork = (remark: Comment): boolean => !isGoAhead(remark) && !ONLY_HOLD.test(remark.body);

/** The remarks that we have replied to, in one of those ways. */
export function answeredIn({ comments, threads }: Pull, kinds: Mark['kind'][] = ['reply', 'no-change']): string[] {
  return [...comments, ...threads.flatMap((thread) => thread.comments)].flatMap((comment) => {
    const mark = comment.author.isUs ? markIn(comment) : null;
    return mark && kinds.includes(mark.kind) ? mark.about.split(',') : [];
  });
}

/** Each writer's last verdict, where that asks for changes. */
function activeObjections({ reviews }: Pull): Review[] {
  const verdicts = reviews.filter(({ verdict, author }) => verdict !== 'comments' && author.role === 'writer');
  const last = new Map(verdicts.map((review) => [review.author.name, review]));
  return [...last.values()].filter(({ verdict }) => verdict === 'objects');
}

const openThreads = ({ threads }: Pull): Thread[] =>
  threads.filter(({ isResolved, comments }) => !isResolved && comments.some(isRemark));

const conversationOf = ({ comments, reviews }: Pull): Comment[] =>
  [...comments, ...reviews.filter(({ verdict }) => verdict === 'comments')].toSorted(
    (a, b) => Date.parse(a.at) - Date.parse(b.at),
  );

/** Remarks in the conversation that no change has dealt with, and that their author has not taken back by agreeing. */
function activeRemarks(pull: Pull): Comment[] {
  const remarks = conversationOf(pull).filter(isRemark);
  const approvals = pull.reviews.filter(({ verdict }) => verdict === 'approves');
  const addressed = answeredIn(pull, ['reply']);
  return remarks.filter((remark, index) => {
    const later = [
      ...remarks.slice(index).filter(isGoAhead),
      ...approvals.filter(({ at }) => Date.parse(at) >= Date.parse(remark.at)),
    ];
    if (later.some(({ author }) => author.name === remark.author.name)) return false;
    // No change that an agent makes can answer "do not merge".
    return SAYS_HOLD.test(remark.body) || !addressed.includes(remark.id);
  });
}

function requestInThread({ id, place, comments }: Thread, answered: string[]): Request[] {
  const last = comments.findLast(isRemark);
  if (!last || answered.includes(last.id) || !asksForWork(last)) return [];
  const said = comments
    .slice(0, comments.indexOf(last) + 1)
    .filter((each) => isRemark(each) || each.author.role === 'bot');
  return [{ id, threadId: id, place, said, answers: [last.id] }];
}

/** One person's remarks go to the agent together, with a bot's comment that stands right before them. */
function requestInConversation(pull: Pull, answered: string[]): Request[] {
  const open = [...activeObjections(pull).filter(isRemark), ...activeRemarks(pull)];
  const unanswered = open.filter((remark) => !answered.includes(remark.id) && asksForWork(remark));
  const [first] = unanswered;
  if (!first) return [];
  const own = unanswered.filter(({ author }) => author.name === first.author.name);
  const conversation = conversationOf(pull);
  const before = conversation[conversation.indexOf(first) - 1];
  const said = before?.author.role === 'bot' ? [before, ...own] : own;
  return [{ id: first.id, threadId: null, place: null, said, answers: own.map(({ id }) => id) }];
}

export function nextRequest(pull: Pull): Request | null {
  const answered = answeredIn(pull);
  return (
    [
      ...openThreads(pull).flatMap((thread) => requestInThread(thread, answered)),
      ...requestInConversation(pull, answered),
    ][0] ?? null
  );
}

/** What a merge waits for, of all that people have said. Null if nobody objects. */
export function objectionTo(pull: Pull): string | null {
  const [[review], [thread], [remark]] = [activeObjections(pull), openThreads(pull), activeRemarks(pull)];
  const label = pull.labels.find((name) => HOLDING_LABEL.test(name));
  if (review) return `${review.author.name} to withdraw a request for changes`;
  if (thread) return `a thread${thread.place ? ` on ${thread.place}` : ''} to be resolved`;
  if (remark) {
    const quoted = clip(oneLine(visibleText(remark.body)), 60);
    return `${remark.author.name} to approve, or to comment "go ahead", after writing "${quoted}"`;
  }
  return label ? `the label ${label} to be removed` : null;
}
