// What the page shows while content is loading, missing or unreachable.
import type { ComponentChildren, VNode } from 'preact';
import type { Machine } from '../../service/remote/machine.js';
import type { Query } from '../state/query.js';
import type { Seen } from '../state/seen.js';
import type { Tone } from './bits.js';
import { Sentence } from './text.js';

export function Notice({ tone = 'warn', children }: { tone?: Tone; children: ComponentChildren }): VNode {
  return (
    <div class={`notice ${tone}`} role={tone === 'bad' ? 'alert' : 'status'}>
      {children}
    </div>
  );
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }): VNode {
  return (
    <div class="empty">
      <p class="empty-title">{title}</p>
      {children && <p class="soft">{children}</p>}
    </div>
  );
}

export const Loading = (): VNode => (
  <div class="loading" role="status">
    <span class="unseen">Loading…</span>
    <i />
    <i />
    <i />
  </div>
);

/** Shows a query's answer, or why there is none. An old answer stays on the screen, and is called old. */
export function Answer<T>({
  to: { data, error },
  children,
}: {
  to: Query<T>;
  children: (data: T) => ComponentChildren;
}): VNode {
  if (data === null && !error) return <Loading />;
  if (data === null)
    return (
      <Empty title="This cannot be shown now">
        <Sentence text={error?.message ?? ''} />
      </Empty>
    );
  return (
    <>
      {error && error.kind !== 'offline' && (
        <Notice>
          <Sentence text={`${error.message} What is shown may be old.`} />
        </Notice>
      )}
      {children(data)}
    </>
  );
}

const TROUBLES: Record<Machine['state'], string> = {
  on: '',
  off: 'is off',
  'no-key': 'needs a key',
  unreachable: 'cannot be reached',
  failed: 'could not answer',
};

export const unheardOf = (machines: Machine[]): Machine[] => machines.filter(({ state }) => state !== 'on');

export function UnheardMachines({ machines }: { machines: Machine[] }): VNode {
  const notices = unheardOf(machines).map(({ name, state, problem }) => (
    <Notice key={name}>
      <b>
        {name} {TROUBLES[state]}.
      </b>{' '}
      Its projects are not shown, and may need you. {state !== 'off' && <Sentence text={problem ?? ''} />}
    </Notice>
  ));
  return <>{notices}</>;
}

export function ChangedNotice({ seen }: { seen: Seen }): VNode | null {
  if (!seen.hasChanged) return null;
  return (
    <Notice>
      <b>This has changed since you opened it.</b> Look again before you decide.{' '}
      <button onClick={seen.acknowledge}>I have looked</button>
    </Notice>
  );
}
