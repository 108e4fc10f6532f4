import type { ComponentChildren, VNode } from 'preact';
import { useId, useLayoutEffect, useRef } from 'preact/hooks';
import type { Action } from '../state/action.js';
import { useDraft } from '../state/draft.js';
import { Notice } from './states.js';
import { Output } from './text.js';

interface TextFormProps {
  /** Under this name, what is typed is kept until it has been sent. */
  draftName: string;
  label: string;
  /** The first is what Ctrl+Enter does. Each resolves to whether the text was taken. */
  buttons: { label: string; send: (text: string) => boolean | Promise<boolean> }[];
  isOptional?: boolean;
  isBusy?: boolean;
  /** With it, the form takes the focus as it opens. */
  onCancel?: () => void;
  children?: ComponentChildren;
}

export function TextForm({ draftName, label, buttons, isOptional, isBusy, onCancel, children }: TextFormProps): VNode {
  const [text, setText] = useDraft(draftName, '');
  const [id, box] = [useId(), useRef<HTMLTextAreaElement>(null)];
  // A plain effect runs after the next paint, and what is typed until then would be lost.
  useLayoutEffect(() => (onCancel ? box.current?.focus() : undefined), []);

  async function submit(index: number): Promise<void> {
    const typed = box.current?.value.trim() ?? '';
    if (!typed && !isOptional) return box.current?.focus();
    if (!isBusy && (await buttons[index]?.send(typed))) setText('');
  }
  function onKeyDown({ key, ctrlKey, metaKey }: KeyboardEvent): void {
    if (key === 'Enter' && (ctrlKey || metaKey)) void submit(0);
    if (key === 'Escape') onCancel?.();
  }
  return (
    <div class="form">
      <label for={id}>{label}</label>
      <textarea
        id={id}
        ref={box}
        rows={3}
        value={text}
        onInput={({ currentTarget }) => setText(currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      {children}
      <div class="buttons">
        {buttons.map((button, index) => (
          <button
            class={index === 0 ? 'primary' : ''}
            aria-disabled={isBusy || (!isOptional && !text.trim())}
            onClick={() => void submit(index)}
          >
            {button.label}
          </button>
        ))}
        {onCancel && (
          <button class="quiet" onClick={onCancel}>
            Cancel
          </button>
        )}
      </div>
    </div>
  );
}

export function ActionState({
  action: { isBusy, declined },
  busyText = 'Sending…',
}: {
  action: Action;
  busyText?: string;
}): VNode | null {
  if (isBusy)
    return (
      <p class="soft busy" role="status">
        {busyText}
      </p>
    );
  return (
    declined && (
      <Notice tone="bad">
        {declined.message}
        <Output text={declined.output} label="Output of the checks" />
      </Notice>
    )
  );
}
