// The browsers that are signed in, and pairing another.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { encode } from 'uqr';
import type { Role } from '../../loop/roles.js';
import type { OwnCalls } from '../../web/api.js';
import { Heading, Moment, Section, Tag } from '../parts/bits.js';
import { ActionState } from '../parts/forms.js';
import { Answer } from '../parts/states.js';
import { visible } from '../parts/text.js';
import { useAction } from '../state/action.js';
import { call, token } from '../state/api.js';
import { useQuery } from '../state/query.js';

const RIGHTS: Record<Role, string> = {
  view: 'You can read everything, and change nothing.',
  decide: 'You can read everything, and answer, retry, undo, land and steer.',
  owner: 'You can read and decide everything here. Commands and budgets are set in the terminal.',
};

function QrCode({ text }: { text: string }): VNode {
  const { data, size } = encode(text, { border: 4 });
  const squares = data.flatMap((row, y) => row.map((isDark, x) => (isDark ? `M${x} ${y}h1v1h-1z` : '')));
  return (
    <svg class="qr" viewBox={`0 0 ${size} ${size}`} role="img" aria-label="A QR code of the link below">
      <path d={squares.join('')} />
    </svg>
  );
}

function Pairing({ tunnel }: { tunnel: string | null }): VNode {
  const [link, setLink] = useState<OwnCalls['pair'] | null>(null);
  const action = useAction();
  if (!tunnel)
    return (
      <p>
        The page listens only on its own machine. To reach it from a phone, point a tunnel of yours at it, such as
        Tailscale Serve, and start it with <code>ralph-client web --url https://ITS-ADDRESS</code>.
      </p>
    );
  async function pair(): Promise<null> {
    setLink(await call('pair', {}));
    return null;
  }
  return (
    <>
      <p>The phone reaches this page at {tunnel}, and is signed in as you.</p>
      {link && (
        <>
          <QrCode text={link.url} />
          <p>
            <code class="command">{link.url}</code>
          </p>
          <p class="soft">It works once, in the next {link.minutes} minutes.</p>
        </>
      )}
      <div class="buttons">
        <button class="primary" onClick={() => void action.run(pair)}>
          {link ? 'Make a new code' : 'Show a code'}
        </button>
      </div>
      <ActionState action={action} />
    </>
  );
}

export function DevicesScreen(): VNode {
  const [query, action] = [useQuery('devices', {}, { everyMs: 4000 }), useAction()];
  async function signOut(id: string): Promise<string> {
    await call('signOut', { id });
    if (id === query.data?.own) token.set(null);
    return 'Signed out.';
  }
  return (
    <div class="narrow">
      <Heading title="Devices" />
      <Answer to={query}>
        {({ person, own, devices, tunnel }) => (
          <>
            <p class="lead">
              Signed in as <b>{person.name}</b>. {RIGHTS[person.role]}
            </p>
            <Section title="Pair a phone">
              <div class="card">
                <Pairing tunnel={tunnel} />
              </div>
            </Section>
            <Section title="Signed in">
              <ul class="card rows">
                {devices.map(({ id, label, addedAt, person: { name } }) => (
                  <li class="row" key={id}>
                    <div class="row-main">
                      <p>
                        <b>{visible(label)}</b> {id === own && <Tag word="this one" tone="info" />}
                      </p>
                      <p class="soft">
                        {name}, since <Moment at={addedAt} />
                      </p>
                    </div>
                    <button onClick={() => void action.run(() => signOut(id))}>Sign out</button>
                  </li>
                ))}
              </ul>
              <ActionState action={action} />
            </Section>
          </>
        )}
      </Answer>
    </div>
  );
}
