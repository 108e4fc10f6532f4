// Comments on lines collect as drafts, and go to the agent together.
import { createContext, type VNode } from 'preact';
import { useContext } from 'preact/hooks';
import { plural } from '../../loop/format.js';
import type { Input } from '../../service/catalogue.js';
import { ActionState, TextForm } from '../parts/forms.js';
import { visible } from '../parts/text.js';
import { useAction } from '../state/action.js';
import { call } from '../state/api.js';
import type { Subject } from '../state/decide.js';
import type { Row } from './files.js';

/** `place` names the line within its commit. */
export type Comment = Input<'comment'>['comments'][number] & { place: string };

export interface Commenting {
  comments: Comment[];
  setComments: (comments: Comment[]) => void;
  /** The place of the line whose form is open. */
  open: string | null;
  setOpen: (place: string | null) => void;
}

/** Null where the reader cannot comment. */
export const CommentingContext = createContext<Commenting | null>(null);

function Draft({ comment, children }: { comment: Comment; children?: string }): VNode {
  const commenting = useContext(CommentingContext);
  return (
    <div class="comment">
      <p class="lines">
        {children && <span class="soft">{children} </span>}
        {comment.text}
      </p>
      <button
        class="quiet"
        onClick={() => commenting?.setComments(commenting.comments.filter((each) => each !== comment))}
      >
        Remove
      </button>
    </div>
  );
}

export function LineComments({ place, file, row }: { place: string; file: string; row: Row }): VNode | null {
  const commenting = useContext(CommentingContext);
  if (!commenting) return null;
  const { comments, setComments, open, setOpen } = commenting;
  const line = row.after ?? row.before ?? 1;
  function close(): void {
    document.querySelector<HTMLElement>('.line [aria-expanded=true]')?.focus();
    setOpen(null);
  }
  function add(text: string): boolean {
    setComments([
      ...comments,
      { place, file, line, isRemoved: row.kind === 'del', code: row.code.slice(0, 200), text },
    ]);
    close();
    return true;
  }
  return (
    <div class="line-comments">
      {comments
        .filter((each) => each.place === place)
        .map((each) => (
          <Draft comment={each} />
        ))}
      {open === place && (
        <TextForm
          draftName={place}
          label={`Your comment on line ${line}`}
          buttons={[{ label: 'Add the comment', send: add }]}
          onCancel={close}
        />
      )}
    </div>
  );
}

export function SendComments({
  subject: { loop, task = '', version },
  onSent,
}: {
  subject: Subject;
  onSent: () => void;
}): VNode | null {
  const [commenting, action] = [useContext(CommentingContext), useAction()];
  if (!commenting?.comments.length) return null;
  const { comments, setComments } = commenting;
  async function send(): Promise<string> {
    const sent = comments.map(({ file, line, isRemoved, code, text }) => ({ file, line, isRemoved, code, text }));
    const { message } = await call('comment', { loop, task, comments: sent, version });
    onSent();
    setComments([]);
    return `Sent ${plural(comments.length, 'comment')}. ${message}`;
  }
  return (
    <div class="card send-comments">
      <details>
        <summary>{plural(comments.length, 'comment')}, not sent yet</summary>
        {comments.map((each) => (
          <Draft comment={each}>{`${visible(each.file)}:${each.line}`}</Draft>
        ))}
      </details>
      <button class="primary" aria-disabled={action.isBusy} onClick={() => void action.run(send)}>
        Send to the agent
      </button>
      <ActionState action={action} />
    </div>
  );
}
