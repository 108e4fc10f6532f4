import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { EvidenceLevel } from '../../../loop/evidence.js';
import { formatCost, plural } from '../../../loop/format.js';
import { pageLinks } from '../../../loop/page-links.js';
import { offersOf, type Offer } from '../../../service/offers.js';
import type { TaskView } from '../../../service/queries/task.js';
import { CommentingContext, SendComments, type Comment } from '../../diff/comments.js';
import { DiffView } from '../../diff/view.js';
import { Artifacts } from '../../parts/artifacts.js';
import { Fold, Heading, ProjectLink, Section, Tag, TaskName } from '../../parts/bits.js';
import { DecidedList } from '../../parts/decided.js';
import { Decisions } from '../../parts/decisions.js';
import { Answer, ChangedNotice, Notice } from '../../parts/states.js';
import { Markdown, Sentence, visible } from '../../parts/text.js';
import { useDraft } from '../../state/draft.js';
import { useQuery } from '../../state/query.js';
import { useSeen } from '../../state/seen.js';
import { useMayDecide } from '../../state/session.js';
import { Attempts } from './attempts.js';

const MEANINGS: Record<EvidenceLevel, string> = {
  proven: "The checks pass, and a test, the task's own check or a scenario shows the new behaviour.",
  checked: 'The checks pass. Nothing shows that the task itself is done.',
  claimed: "There is only the agent's word for it.",
};

/** Those of its item in the inbox. A task that has been tried, and waits for nobody, can be run again. */
function offersFor({ state, keptCommit, history, isErrand }: TaskView): Offer[] {
  const item = { replies: [], ref: keptCommit, commits: history?.commits ?? [], version: null };
  const kind = state === 'done' || state === 'landed' ? 'landed' : state === 'open' ? 'set-aside' : state;
  return history && !isErrand ? offersOf({ ...item, kind }).filter((offer) => offer !== 'dismiss') : [];
}

function TaskState({ task: { state, history } }: { task: TaskView }): VNode | null {
  if (!history) return <p class="lead">No run has worked on it yet.</p>;
  const { question, setAside, evidence, flags, attempts } = history;
  const hasLanded = state === 'done' || state === 'landed';
  const shown = attempts.at(-1)?.shown ?? [];
  return (
    <>
      {question ? (
        <Notice tone={state === 'held' ? 'warn' : 'info'}>
          <b>{state === 'held' ? 'Set aside for you to look at' : 'The agent asks'}</b>
          <Markdown text={question} />
        </Notice>
      ) : (
        setAside && (
          <Notice>
            <b>Set aside:</b> <Sentence text={setAside} />
          </Notice>
        )
      )}
      {hasLanded &&
        flags.map((flag) => (
          <Notice>
            <b>Flag:</b> <Sentence text={flag} />
          </Notice>
        ))}
      {((hasLanded && evidence) || shown.length > 0) && (
        <div class="card evidence">
          <h2>Evidence</h2>
          {hasLanded && evidence && (
            <p>
              <Tag word={evidence} /> {MEANINGS[evidence]}
            </p>
          )}
          {shown.length > 0 && (
            <ul>
              {shown.map((text) => (
                <li>
                  <Sentence text={text} />
                </li>
              ))}
            </ul>
          )}
        </div>
      )}
    </>
  );
}

function Task({ task }: { task: TaskView }): VNode {
  const { workflowId: loop, id, hasOwnId, title, details, dependsOn, state, history, phases, keptCommit } = task;
  const diff = useQuery('diff', { loop, id }, { renewOn: task.version });
  const [comments, setComments] = useDraft<Comment[]>(`comments ${loop} ${id}`, []);
  const [open, setOpen] = useState<string | null>(null);
  const offers = offersFor(task);
  // The diff is what a reader decides on, so its version counts where there is one.
  const seen = useSeen(history ? (diff.data?.version ?? (diff.error ? task.version : undefined)) : undefined);
  const subject = { loop, task: id, version: seen.version, hasSavedWork: keptCommit !== null };
  const mayComment = useMayDecide(loop) && !task.isErrand && seen.version !== undefined;
  const artifacts = (phases.at(-1) && history?.attempts.at(-1)?.artifacts) || [];
  const above = (
    <>
      <ProjectLink loop={loop} />
      {history && <span>{plural(history.attempts.length, 'attempt')}</span>}
      {history && <span>{formatCost(history)}</span>}
      {dependsOn.map((other) => (
        <a href={pageLinks.task(loop, other)}>after {visible(other)}</a>
      ))}
    </>
  );
  return (
    <CommentingContext.Provider value={mayComment ? { comments, setComments, open, setOpen } : null}>
      <Heading title={title} above={above}>
        <TaskName id={hasOwnId && id} title={title} /> <Tag word={state === 'held' ? 'set-aside' : state} />
      </Heading>
      <ChangedNotice seen={seen} />
      <TaskState task={task} />
      {seen.version !== undefined && <Decisions subject={subject} offers={offers} onDecided={seen.expectChange} />}
      <div class="two-columns">
        <div>
          {artifacts.length > 0 && (
            <Section title="Screenshots and files">
              <div class="card">
                <Artifacts loop={loop} artifacts={artifacts} />
              </div>
            </Section>
          )}
          <Section title={diff.data?.kind === 'kept' ? 'Its saved work, which has not landed' : 'The change'}>
            {mayComment && diff.data?.kind !== 'none' && (
              <p class="soft hint">Choose a line's number to comment on it.</p>
            )}
            <Answer to={diff}>{(data) => <DiffView diff={data} />}</Answer>
            <SendComments subject={subject} onSent={seen.expectChange} />
          </Section>
        </div>
        <div>
          {details && (
            <Section title="The task">
              <div class="card">
                <Fold summary="As the plan has it" isOpen={details.length < 600}>
                  <Markdown text={details} />
                </Fold>
              </div>
            </Section>
          )}
          <Attempts task={task} />
          <DecidedList decisions={history?.decisions ?? []} />
        </div>
      </div>
    </CommentingContext.Provider>
  );
}

export function TaskScreen({ loop, id }: { loop: string; id: string }): VNode {
  const query = useQuery('task', { loop, id }, { everyMs: 3000 });
  return (
    <>
      {!query.data && <Heading title={id} above={<ProjectLink loop={loop} />} />}
      <Answer to={query}>{(task) => <Task task={task} />}</Answer>
    </>
  );
}
