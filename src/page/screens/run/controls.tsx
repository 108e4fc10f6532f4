import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { LoopStatus } from '../../../loop/status.js';
import { ActionState, TextForm } from '../../parts/forms.js';
import { useAction } from '../../state/action.js';
import { call } from '../../state/api.js';
import { useMayDecide } from '../../state/session.js';

/** `crypto.randomUUID` is missing behind a tunnel without TLS. */
const newId = (): string => crypto.getRandomValues(new Uint32Array(3)).join('-');

export function Controls({ loop, status }: { loop: string; status: LoopStatus | null }): VNode | null {
  const [form, setForm] = useState<'steer' | 'stop' | null>(null);
  const [guidanceId, setGuidanceId] = useState(newId);
  const [action, mayDecide] = [useAction(), useMayDecide(loop)];
  if (!mayDecide) return null;

  async function send(work: () => Promise<{ message: string }>): Promise<boolean> {
    const isSent = await action.run(async () => (await work()).message);
    if (isSent) setForm(null);
    return isSent;
  }
  async function steer(text: string): Promise<boolean> {
    const isSent = await send(() => call('steer', { loop, text, id: guidanceId }));
    if (isSent) setGuidanceId(newId());
    return isSent;
  }
  const isHeld = status?.state === 'paused' || status?.pending === 'pause';
  const close = (): void => setForm(null);
  return (
    <div class="decisions">
      <div class="buttons">
        <button
          class={isHeld ? 'primary' : ''}
          onClick={() => void send(() => call(isHeld ? 'resume' : 'pause', { loop }))}
        >
          {isHeld ? 'Resume' : 'Pause'}
        </button>
        {status?.wakeAt && <button onClick={() => void send(() => call('resume', { loop }))}>End the wait</button>}
        <button aria-expanded={form === 'steer'} onClick={() => setForm('steer')}>
          Steer
        </button>
        <button aria-expanded={form === 'stop'} onClick={() => setForm('stop')}>
          Stop
        </button>
      </div>
      {form === 'steer' && (
        <TextForm
          draftName={`steer ${loop}`}
          label="Guidance for the next prompt"
          buttons={[{ label: 'Send', send: steer }]}
          isBusy={action.isBusy}
          onCancel={close}
        />
      )}
      {form === 'stop' && (
        <div class="form">
          <p>The work so far is kept either way.</p>
          <div class="buttons">
            <button class="primary" onClick={() => void send(() => call('stop', { loop }))}>
              Stop after this iteration
            </button>
            <button onClick={() => void send(() => call('stop', { loop, now: true }))}>Stop now</button>
            <button class="quiet" onClick={close}>
              Cancel
            </button>
          </div>
        </div>
      )}
      <ActionState action={action} />
    </div>
  );
}
