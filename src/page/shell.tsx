// What surrounds every screen: the menu, the offline notice and the news of the last decision.
import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { pageLinks } from '../loop/page-links.js';
import { Moment, screenTitle } from './parts/bits.js';
import { Sentence } from './parts/text.js';
import { partsOf, Screen } from './routes.js';
import { needsIn } from './screens/inbox.js';
import { news } from './state/action.js';
import { offlineSince } from './state/api.js';
import { useQuery } from './state/query.js';
import { InboxContext } from './state/session.js';
import { useStore } from './state/store.js';

const MENU: [label: string, link: string][] = [
  ['Inbox', pageLinks.inbox()],
  ['Requests', pageLinks.requests()],
  ['Projects', pageLinks.projects()],
  ['Usage', pageLinks.usage()],
  ['Devices', pageLinks.devices()],
];
const INBOX_MS = 3000;
const GOOD_NEWS_MS = 8000;

function News(): VNode {
  const shown = useStore(news);
  useEffect(() => {
    const timer = shown?.isGood ? setTimeout(() => news.set(null), GOOD_NEWS_MS) : undefined;
    return () => clearTimeout(timer);
  }, [shown]);
  return (
    <aside class="news" aria-label="News" aria-live="polite">
      {shown && (
        <div class={`notice ${shown.isGood ? 'good' : 'warn'}`}>
          <Sentence text={shown.text} />
          <button class="quiet" onClick={() => news.set(null)}>
            Close
          </button>
        </div>
      )}
    </aside>
  );
}

export function Shell({ hash }: { hash: string }): VNode {
  const inbox = useQuery('inbox', {}, { everyMs: INBOX_MS });
  const [offline, title, parts] = [useStore(offlineSince), useStore(screenTitle), partsOf(hash)];
  const [main, firstHash] = [useRef<HTMLElement>(null), useRef<string | null>(hash)];
  const count = needsIn(inbox.data?.items ?? []).length;
  useEffect(() => void (document.title = `${count > 0 ? `(${count}) ` : ''}${title} · ralph-client`), [count, title]);
  useEffect(() => {
    if (firstHash.current === null) main.current?.focus({ preventScroll: true });
    firstHash.current = null;
    scrollTo(0, 0);
  }, [hash]);

  return (
    <InboxContext.Provider value={inbox}>
      <header class="top">
        <button class="skip" onClick={() => main.current?.focus()}>
          Skip to the content
        </button>
        <nav aria-label="Main">
          <span class="brand">
            <img src="/icon.svg" alt="" width={26} height={26} />
            <span>ralph-client</span>
          </span>
          {MENU.map(([label, link]) => (
            <a href={link} aria-current={partsOf(link)[0] === parts[0] ? 'page' : undefined}>
              {label}
              {label === 'Inbox' && count > 0 && <span class="count">{count}</span>}
            </a>
          ))}
        </nav>
        {offline && (
          <p class="offline" role="alert">
            <b>Offline</b> since <Moment at={offline} />. What you see may be old. Still trying.
          </p>
        )}
      </header>
      <main ref={main} tabIndex={-1}>
        <Screen key={hash} parts={parts} />
      </main>
      <News />
    </InboxContext.Provider>
  );
}
