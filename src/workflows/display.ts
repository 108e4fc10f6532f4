// What people see of a loop: the status query, the Web UI's details and filters, and notifications.
import {
  CancellationScope,
  defineQuery,
  patched,
  proxyLocalActivities,
  setCurrentDetails,
  setHandler,
  upsertMemo,
  upsertSearchAttributes,
  workflowInfo,
} from '@temporalio/workflow';
import type { Activities } from '../activities/index.js';
import type { PhaseRef } from '../loop/facts.js';
import { clip, escapeMarkdown, formatCost, plural } from '../loop/format.js';
import { blankStatus, type LoopStatus } from '../loop/status.js';
import { describeTime } from '../loop/time-spent.js';
import { verdictWord } from '../loop/task-words.js';
import { activitiesNamed, RETRIES } from './activities.js';
import { FIRST_ATTRIBUTES, SEARCH_ATTRIBUTES, STATUS_MEMO, STATUS_QUERY } from './messages.js';

const LONG_WAIT_MS = 5 * 60_000;
/** A keyword may have 255 characters. */
const REASON_CHARS = 250;

const { listAttributes } = proxyLocalActivities<Activities>({
  startToCloseTimeout: '10s',
  retry: { maximumAttempts: 3 },
});

function detailsOf(status: LoopStatus): string {
  const { project, phase, state, outcome, reason, wakeAt } = status;
  const { tasks, current, recent, iterations, question, approval, child, queue = [] } = status;
  const last = recent.at(-1);
  const rows = {
    Project: project,
    Phase: child ? `${phase}, in the child workflow ${child}` : phase,
    State: [outcome ?? state, reason, wakeAt && `until ${wakeAt}`].filter(Boolean).join(': '),
    'Working on': current.flatMap(({ seq, title }) => (queue.includes(seq) ? [] : title)).join('; '),
    'Merge queue': queue.map((seq) => current.find((each) => each.seq === seq)?.title).join('; '),
    Tasks: !child && `${tasks.done} of ${tasks.total} done`,
    Spend: !child && `${formatCost(status)} in ${plural(iterations, 'iteration')}`,
    Time: !child && describeTime(status.time, status.parallel > 1).join(', '),
    'Last verdict': last && `${verdictWord(last)}: ${last.task.title}. ${last.summary}`,
    'Waits for approval': approval,
    Questions: status.questions?.map(({ task, text }) => `${task}: ${text}`).join('; '),
  };
  const lines = Object.entries(rows).flatMap(([name, value]) =>
    value ? `- **${name}:** ${escapeMarkdown(value)}` : [],
  );
  const asked = question
    ? ['### Open questions', escapeMarkdown(question), 'Reply with the signal `answer` and your text in quotes.']
    : [];
  const help =
    state === 'ended' ? [] : ['Signals: `STOP` (with `{"now": true}` it ends the agent too), `pause`, `resume`.'];
  return [lines.join('\n'), ...asked, ...help].join('\n\n');
}

export class Display {
  status: LoopStatus;
  private memo = '';
  private attributes = '';
  /** The search attributes that the namespace has. Null in a workflow that an earlier release began. */
  private known: string[] | null = null;
  private notified = '';
  private readonly asked = new Set<number>();
  private readonly deliveries: Promise<unknown>[] = [];

  constructor(private readonly ref: PhaseRef) {
    this.status = blankStatus(ref);
    setHandler(defineQuery<LoopStatus>(STATUS_QUERY), () => this.status);
    if (!patched('own-attributes')) return;
    this.known = [];
    const learnt = CancellationScope.nonCancellable(listAttributes).then((names) => this.index((this.known = names)));
    this.deliveries.push(learnt.catch(() => {}));
  }

  show(status: LoopStatus, { indexed = false, notify = false } = {}): void {
    this.status = status;
    setCurrentDetails(detailsOf(status));
    const unlisted = { recent: [], intro: [], warnings: [], question: null, questions: undefined };
    // A call that is waiting for a host reads here that it should not begin.
    const pending = status.pool ? status.pending : null;
    const brief = { ...status, ...unlisted, pending, queue: undefined, time: undefined };
    const text = JSON.stringify(brief);
    if (text !== this.memo) {
      this.memo = text;
      upsertMemo({ [STATUS_MEMO]: brief });
    }
    this.index(this.known ?? (indexed ? FIRST_ATTRIBUTES : []));
    if (notify) this.passOnQuestions(status);
    if (notify) this.notify(status);
  }

  /** Waits for notifications that are on their way. One that cannot be delivered is given up. */
  async flush(): Promise<void> {
    await Promise.all(this.deliveries.splice(0));
  }

  private index(names: string[]): void {
    const { status } = this;
    const kind = workflowInfo().workflowId === this.ref.loop ? 'loop' : 'phase';
    const values = { ...status, kind, reason: status.reason && clip(status.reason, REASON_CHARS) };
    const fields = Object.keys(SEARCH_ATTRIBUTES) as (keyof typeof SEARCH_ATTRIBUTES)[];
    const pairs = fields
      .map((field) => ({ key: { name: SEARCH_ATTRIBUTES[field], type: 'KEYWORD' as const }, value: values[field] }))
      .filter(({ key }) => names.includes(key.name));
    if (pairs.length === 0 || JSON.stringify(pairs) === this.attributes) return;
    this.attributes = JSON.stringify(pairs);
    upsertSearchAttributes(pairs);
  }

  private passOnQuestions(status: LoopStatus): void {
    for (const question of status.questions ?? []) {
      if (!this.asked.has(question.seq))
        this.deliver({ ...status, state: 'running', outcome: null, reason: null, questions: [question] });
      this.asked.add(question.seq);
    }
  }

  private notify(status: LoopStatus): void {
    const { state, wakeAt, question, approval, iterations } = status;
    const waitsLong =
      wakeAt !== null && status.reason !== 'cooldown' && Date.parse(wakeAt) - Date.now() >= LONG_WAIT_MS;
    const occasion = `${state === 'ended'} ${wakeAt} ${iterations}`;
    if (!(state === 'ended' || waitsLong || question || approval) || occasion === this.notified) return;
    this.notified = occasion;
    this.deliver({ ...status, questions: undefined });
  }

  private deliver(status: LoopStatus): void {
    for (const channel of ['webhook', 'command'] as const) {
      const sent = activitiesNamed(`Notify: ${channel}`, RETRIES.notification).notify(this.ref, channel, {
        ...status,
        recent: [],
      });
      this.deliveries.push(sent.catch(() => {}));
    }
  }
}
