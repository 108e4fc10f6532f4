// A button for each decision. Those that take words, or cannot be taken back, open a form first.
import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import type { Offer } from '../../service/offers.js';
import { useAction } from '../state/action.js';
import * as decide from '../state/decide.js';
import { useMayDecide } from '../state/session.js';
import { ActionState, TextForm } from './forms.js';

const LABELS: Record<Offer, string> = {
  answer: 'Answer',
  approve: 'Approve',
  accept: 'Accept',
  retry: 'Retry',
  'retry-from-saved': 'Retry from its saved work',
  undo: 'Undo',
  land: 'Land',
  trigger: 'Run it now',
  clean: 'Remove old runs',
  drop: 'Drop',
  dismiss: 'Dismiss',
};

const AT_ONCE: Partial<Record<Offer, (subject: decide.Subject) => Promise<string>>> = {
  approve: decide.approve,
  accept: decide.accept,
  retry: decide.retry,
  'retry-from-saved': (subject) => decide.retry(subject, true),
  land: decide.land,
  trigger: decide.trigger,
  dismiss: decide.dismiss,
};

/** These delete something, so they say what first. */
const CONFIRMED: Partial<
  Record<Offer, { warning: string; label: string; work: (subject: decide.Subject) => Promise<string> }>
> = {
  clean: {
    warning: 'This deletes the logs and the saved work of old runs. Work that waits for a decision stays.',
    label: 'Delete them',
    work: decide.clean,
  },
  drop: {
    warning:
      'This ends the request and deletes its branch. Its commits are kept on a git ref until old runs are removed.',
    label: 'Drop it',
    work: decide.drop,
  },
};

interface Props {
  subject: decide.Subject;
  offers: Offer[];
  onDecided?: () => void;
}

export function Decisions({ subject, offers, onDecided }: Props): VNode | null {
  // A form keeps the subject that it was opened on, so that it cannot be sent for a newer one.
  const [form, setForm] = useState<{ offer: Offer; subject: decide.Subject } | null>(null);
  const [last, setLast] = useState<Offer | null>(null);
  const [action, mayDecide, root] = [useAction(), useMayDecide(subject.loop), useRef<HTMLDivElement>(null)];
  if (!mayDecide || offers.length === 0) return null;

  async function send(work: () => Promise<string>): Promise<boolean> {
    const card = root.current?.closest('article');
    const isDone = await action.run(work);
    // What was typed is kept, and the form opens on the matter as it then stands.
    setForm(null);
    if (!isDone) return false;
    onDecided?.();
    // The card is about to go, and the keyboard's place with it.
    ((card?.nextElementSibling ?? document.querySelector('main')) as HTMLElement).focus({ preventScroll: true });
    return true;
  }
  function choose(offer: Offer): void {
    if (action.isBusy) return;
    const work = AT_ONCE[offer];
    setLast(offer);
    setForm(work ? null : { offer, subject });
    if (work) void send(() => work(subject));
  }
  function close(): void {
    root.current?.querySelector<HTMLElement>('[aria-expanded=true]')?.focus();
    setForm(null);
  }

  const common = {
    draftName: `${form?.offer} ${subject.loop} ${subject.task}`,
    isBusy: action.isBusy,
    onCancel: close,
  };
  const asked = form?.subject ?? subject;
  const answering = (andRetry: boolean) => (text: string) => send(() => decide.answer(asked, text, { andRetry }));
  const confirming = form && CONFIRMED[form.offer];
  const answers =
    subject.task && !subject.request
      ? [
          { label: 'Send and retry', send: answering(true) },
          { label: 'Only send', send: answering(false) },
        ]
      : [{ label: 'Send', send: answering(false) }];
  const styleOf = (offer: Offer, index: number): string =>
    offer === 'dismiss' ? 'quiet' : index === 0 && !form && !['undo', 'clean', 'drop'].includes(offer) ? 'primary' : '';

  return (
    <div class="decisions" ref={root}>
      <div class="buttons">
        {offers.map((offer, index) => (
          <button
            key={offer}
            class={styleOf(offer, index)}
            aria-disabled={action.isBusy}
            aria-expanded={AT_ONCE[offer] ? undefined : form?.offer === offer}
            onClick={() => choose(offer)}
          >
            {offer === 'approve' && subject.replaces ? 'Approve and replace' : LABELS[offer]}
          </button>
        ))}
      </div>
      {form?.offer === 'answer' && <TextForm {...common} label="Your answer" buttons={answers} />}
      {form?.offer === 'undo' && (
        <TextForm
          {...common}
          label="Why? The agent is told. You can leave this empty."
          isOptional
          buttons={[{ label: 'Revert the work', send: (reason) => send(() => decide.undo(asked, reason)) }]}
        />
      )}
      {confirming && (
        <div class="form">
          <p>{confirming.warning}</p>
          <div class="buttons">
            <button class="primary" onClick={() => void send(() => confirming.work(asked))}>
              {confirming.label}
            </button>
            <button class="quiet" onClick={close}>
              Cancel
            </button>
          </div>
        </div>
      )}
      <ActionState
        action={action}
        busyText={last === 'undo' || last === 'land' ? 'Running the checks on the result…' : undefined}
      />
    </div>
  );
}
