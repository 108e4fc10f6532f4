// The interview, and the specs, the plan or the step that waits for approval.
import type { VNode } from 'preact';
import { useRef } from 'preact/hooks';
import { pageLinks } from '../../loop/page-links.js';
import type { Waiting } from '../../service/queries/waiting.js';
import { Patch } from '../diff/view.js';
import { Heading, ProjectLink, Section, Tag } from '../parts/bits.js';
import { Decisions } from '../parts/decisions.js';
import { ActionState, TextForm } from '../parts/forms.js';
import { Answer, ChangedNotice, Empty } from '../parts/states.js';
import { Markdown, Sentence, visible } from '../parts/text.js';
import { useAction } from '../state/action.js';
import { answer } from '../state/decide.js';
import { useQuery } from '../state/query.js';
import { useSeen } from '../state/seen.js';
import { useMayDecide } from '../state/session.js';

function Reading({ waiting: { turns, specs, plan, patch } }: { waiting: Waiting }): VNode {
  return (
    <>
      {turns.length > 0 && (
        <ol class="turns">
          {turns.map(
            ({ speaker, text }) =>
              text && (
                <li class={`card ${speaker}`}>
                  <p class="soft">{speaker === 'agent' ? 'The agent' : 'You'}</p>
                  <Markdown text={text} />
                </li>
              ),
          )}
        </ol>
      )}
      {specs.length > 0 && (
        <Section title="Proposed specs">
          <div class="stack">
            {specs.map(({ path, content, replaces }) => (
              <div class="card">
                <h3 class="path">
                  {visible(path)} {replaces && <Tag word="replaces a file" tone="warn" />}
                </h3>
                <Markdown text={content} />
              </div>
            ))}
          </div>
        </Section>
      )}
      {/* As it is written, since Markdown could hide a line that names a command. */}
      {plan && (
        <Section title={visible(plan.file)}>
          <pre class="card">{visible(plan.text)}</pre>
        </Section>
      )}
      {patch !== null && (
        <Section title="The last iteration's change">
          <Patch commit="" patch={patch} />
        </Section>
      )}
    </>
  );
}

function titleOf(waiting: Waiting | null): string {
  if (!waiting) return 'Interview and approvals';
  return waiting.phase === 'specs' ? 'Interview' : waiting.plan ? 'Approve the plan' : 'Approve the next step';
}

export function WaitingScreen({ loop }: { loop: string }): VNode {
  const query = useQuery('waiting', { loop }, { everyMs: 1500 });
  const [action, mayDecide, last] = [useAction(), useMayDecide(loop), useRef<Waiting | null>(null)];
  const waiting = query.data?.waiting ?? null;
  const seen = useSeen(waiting?.version);
  // The interview stays on the screen while the agent thinks.
  const shown = (last.current = waiting ?? (query.data?.isInterviewing ? last.current : null));
  const subject = { loop, version: seen.version, replaces: waiting?.replaces };

  async function send(text: string): Promise<boolean> {
    const isSent = await action.run(() => answer(subject, text, { andRetry: false }));
    if (isSent) seen.expectChange();
    return isSent;
  }
  const nothing = (
    <Empty title="Nothing waits for you here">
      <a href={pageLinks.runs(loop)}>See the project's runs</a>.
    </Empty>
  );
  return (
    <div class="narrow">
      <Heading
        title={titleOf(shown)}
        above={
          <>
            <ProjectLink loop={loop} />
            {shown && <a href={pageLinks.run(loop, shown.run)}>Its run</a>}
          </>
        }
      />
      <Answer to={query}>
        {({ isInterviewing }) => (
          <>
            {shown && <Reading waiting={shown} />}
            {!waiting &&
              (isInterviewing ? (
                <p class="soft busy" role="status">
                  The agent is at work…
                </p>
              ) : (
                nothing
              ))}
            <ChangedNotice seen={seen} />
            {waiting?.approval && (
              <div class="card approval">
                <p>
                  <Sentence text={waiting.approval} />
                </p>
                <Decisions subject={subject} offers={['approve']} onDecided={seen.expectChange} />
              </div>
            )}
            {waiting?.question && mayDecide && (
              <TextForm
                draftName={`interview ${loop}`}
                label={waiting.approval ? 'Or say what to change' : 'Your answer'}
                buttons={[{ label: 'Send', send }]}
                isBusy={action.isBusy}
              />
            )}
            <ActionState action={action} />
          </>
        )}
      </Answer>
    </div>
  );
}
