// Small pieces that many screens have.
import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { projectOf } from '../../loop/command-line.js';
import { pageLinks } from '../../loop/page-links.js';
import { useOtherHost } from '../state/session.js';
import { Store } from '../state/store.js';
import { visible } from './text.js';

export type Tone = 'good' | 'bad' | 'warn' | 'info' | 'plain';

const TONES: Record<Tone, string[]> = {
  good: ['done', 'complete', 'proven', 'passed', 'landed'],
  bad: ['rejected', 'failed', 'stuck', 'set-aside', 'set aside'],
  warn: [
    'needs-human',
    'limit',
    'no-change',
    'interrupted',
    'claimed',
    'paused',
    'waiting',
    'blocked',
    'not answering',
  ],
  info: ['running', 'progress', 'working', 'checked', 'question'],
  plain: [],
};

export const toneOf = (word: string): Tone =>
  (Object.keys(TONES) as Tone[]).find((tone) => TONES[tone].includes(word)) ?? 'plain';

export function Tag({ word, tone = toneOf(word) }: { word: string; tone?: Tone }): VNode {
  return <span class={`tag ${tone}`}>{word === 'set-aside' ? 'set aside' : word}</span>;
}

export function formatMoment(at: string): string {
  const time = new Date(at);
  const clock = time.toLocaleTimeString([], { timeStyle: 'short' });
  if (time.toDateString() === new Date().toDateString()) return `today, ${clock}`;
  const year = time.getFullYear() === new Date().getFullYear() ? undefined : 'numeric';
  return `${time.toLocaleDateString([], { year, month: 'short', day: 'numeric' })}, ${clock}`;
}

export const Moment = ({ at }: { at: string }): VNode => <time dateTime={at}>{formatMoment(at)}</time>;

export const Commit = ({ id }: { id: string }): VNode => <code title={id}>{id.slice(0, 7)}</code>;

export function TaskName({ id, title }: { id: string | null | false; title: string }): VNode {
  return (
    <>
      {id && <span class="task-id">{visible(id)} </span>}
      {visible(title)}
    </>
  );
}

export function ProjectLink({ loop, name = projectOf(loop) }: { loop: string; name?: string }): VNode {
  const host = useOtherHost(loop);
  return (
    <span>
      <a href={pageLinks.runs(loop)}>{visible(name)}</a>
      {host && <span class="soft"> on {host}</span>}
    </span>
  );
}

export const screenTitle = new Store('');

interface HeadingProps {
  /** For the tab. */
  title: string;
  above?: ComponentChildren;
  children?: ComponentChildren;
}

export function Heading({ title, above, children }: HeadingProps): VNode {
  useEffect(() => screenTitle.set(visible(title)), [title]);
  return (
    <header class="heading-block">
      {above && <p class="facts">{above}</p>}
      <h1>{children ?? visible(title)}</h1>
    </header>
  );
}

export function Section({ title, children }: { title: string; children: ComponentChildren }): VNode {
  return (
    <section>
      <h2>{title}</h2>
      {children}
    </section>
  );
}

/** What is inside is not asked for until it is opened. */
export function Fold({
  summary,
  isOpen = false,
  children,
}: {
  summary: ComponentChildren;
  isOpen?: boolean;
  children: ComponentChildren;
}): VNode {
  const [open, setOpen] = useState(isOpen);
  return (
    <details open={open} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>{summary}</summary>
      {open && children}
    </details>
  );
}

interface FigureProps {
  label: string;
  value: string;
  note?: string;
  /** How much of a whole it is, from 0 to 1. */
  share?: number;
  tone?: Tone;
}

export function Figure({ label, value, note, share, tone = 'info' }: FigureProps): VNode {
  return (
    <div class="card figure">
      <p class="soft">{label}</p>
      <p>
        <b>{value}</b> <span class="soft">{note}</span>
      </p>
      {share !== undefined && (
        <div class={`meter ${tone}`} aria-hidden="true">
          <i style={{ width: `${Math.min(100, 100 * share)}%` }} />
        </div>
      )}
    </div>
  );
}

export const toneOfSpend = (share: number): Tone => (share >= 1 ? 'bad' : share >= 0.8 ? 'warn' : 'info');
