import type { VNode } from 'preact';
import { useContext, useState } from 'preact/hooks';
import { listSome, plural } from '../../loop/format.js';
import { pageLinks } from '../../loop/page-links.js';
import type { InboxItem } from '../../run/report/inbox-item.js';
import { ITEM_HEADINGS } from '../../run/report/inbox-kinds.js';
import { offersOf } from '../../service/offers.js';
import type { Output as Answered } from '../../service/service.js';
import { Commit, Heading, Moment, ProjectLink, Section, Tag, TaskName, type Tone } from '../parts/bits.js';
import { Decisions } from '../parts/decisions.js';
import { Answer, Empty, unheardOf, UnheardMachines } from '../parts/states.js';
import { Markdown, Output, Outside, Sentence, visible } from '../parts/text.js';
import type { Subject } from '../state/decide.js';
import { InboxContext } from '../state/session.js';

const KINDS: Record<InboxItem['kind'], { tone: Tone; title?: string }> = {
  question: { tone: 'info' },
  waiting: { tone: 'info', title: 'The loop waits for you' },
  held: { tone: 'warn' },
  'set-aside': { tone: 'bad' },
  branch: { tone: 'info' },
  flag: { tone: 'warn', title: 'Work on a pull request has a flag' },
  run: { tone: 'bad', title: 'The last run did not finish' },
  github: { tone: 'info', title: 'It cannot go on by itself' },
  schedule: { tone: 'bad', title: 'A schedule could not start' },
  'old-runs': { tone: 'plain', title: 'Old runs can be removed' },
  landed: { tone: 'good' },
};

const CARDS_AT_ONCE = 30;

function linkOf({ kind, workflowId: loop, task, branch, run, request }: InboxItem): string | null {
  if (task && !request) return pageLinks.task(loop, task.id);
  if (branch) return pageLinks.branch(loop, branch);
  if (kind === 'waiting') return pageLinks.waiting(loop);
  return run && pageLinks.run(loop, run);
}

const subjectOf = (item: InboxItem): Subject => ({
  loop: item.workflowId,
  version: item.version ?? undefined,
  task: item.task?.id,
  hasSavedWork: item.ref !== null,
  branch: item.branch ?? undefined,
  request: item.request ?? undefined,
  schedule: item.schedule ?? undefined,
  item: item.id,
  replaces: item.replaces,
});

function Body({ item }: { item: InboxItem }): VNode {
  const { kind, text, failingTests, hookOutput, closingMessage, shown, url, command } = item;
  return (
    <>
      {kind === 'question' || kind === 'waiting' ? (
        <Markdown text={text} />
      ) : (
        kind !== 'landed' && (
          <p>
            <Sentence text={text} />
          </p>
        )
      )}
      {failingTests.length > 0 && <p class="soft">Failing: {visible(listSome(failingTests))}</p>}
      {hookOutput && <Output text={hookOutput} label="What a git hook said" />}
      {closingMessage && (
        <blockquote>
          <span class="soft">The agent said</span>
          <Markdown text={closingMessage} />
        </blockquote>
      )}
      {shown.length > 0 && (
        <p class="soft">
          <Sentence text={shown.join(' ')} />
        </p>
      )}
      {kind === 'waiting' && (
        <p>
          <a href={pageLinks.waiting(item.workflowId)}>Read all of it first</a>
        </p>
      )}
      {url && (
        <p>
          <Outside href={url}>Answer on the issue</Outside>
        </p>
      )}
      {kind === 'github' && !url && item.version === null && (
        <p class="soft">
          To take it again: <code class="command">{command}</code>
        </p>
      )}
    </>
  );
}

function Card({ item }: { item: InboxItem }): VNode {
  const { id, kind, workflowId, project, task, branch, at, commit, evidence } = item;
  const [label, { tone, title }, link] = [ITEM_HEADINGS[kind], KINDS[kind], linkOf(item)];
  const name = task ? (
    <TaskName id={item.request ?? (task.hasOwnId && task.id)} title={task.title} />
  ) : (
    visible(branch ?? title ?? label)
  );
  return (
    <article class={`card item ${tone}`} tabIndex={-1} aria-labelledby={`item-${id}`} data-kind={kind}>
      <p class="facts">
        {kind !== 'landed' && <Tag word={label} tone={tone} />}
        {evidence && <Tag word={evidence} />}
        <ProjectLink loop={workflowId} name={project} />
        {commit && <Commit id={commit} />}
        <Moment at={at} />
      </p>
      <h3 id={`item-${id}`}>{link ? <a href={link}>{name}</a> : name}</h3>
      <Body item={item} />
      <Decisions subject={subjectOf(item)} offers={offersOf(item)} />
    </article>
  );
}

function Cards({ items }: { items: InboxItem[] }): VNode {
  const [count, setCount] = useState(CARDS_AT_ONCE);
  return (
    <div class="stack">
      {items.slice(0, count).map((item) => (
        <Card key={item.id} item={item} />
      ))}
      {items.length > count && (
        <button onClick={() => setCount(count + CARDS_AT_ONCE)}>Show more of the other {items.length - count}</button>
      )}
    </div>
  );
}

export const needsIn = (items: InboxItem[]): InboxItem[] => items.filter(({ kind }) => kind !== 'landed');

function Items({ items, machines }: Answered<'inbox'>): VNode {
  const needs = needsIn(items);
  const landed = items.filter(({ kind }) => kind === 'landed').sort((a, b) => b.at.localeCompare(a.at));
  const nothing =
    unheardOf(machines).length > 0 ? (
      <Empty title="Not every machine has answered">Those that have, have nothing for you.</Empty>
    ) : (
      <Empty title="Nothing needs you">
        Questions, tasks that are set aside and branches to land show up here.{' '}
        <a href={pageLinks.projects()}>See your projects</a>.
      </Empty>
    );
  return (
    <>
      <UnheardMachines machines={machines} />
      <div class={landed.length > 0 ? 'two-columns' : 'narrow'}>
        <Section title={needs.length > 0 ? `${plural(needs.length, 'item')} for you` : 'For you'}>
          {needs.length > 0 ? <Cards items={needs} /> : nothing}
        </Section>
        {landed.length > 0 && (
          <Section title="Landed in the last three days">
            <Cards items={landed} />
          </Section>
        )}
      </div>
    </>
  );
}

export function InboxScreen(): VNode {
  return (
    <>
      <Heading title="Inbox" />
      <Answer to={useContext(InboxContext)}>{(inbox) => <Items {...inbox} />}</Answer>
    </>
  );
}
