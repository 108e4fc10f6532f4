import type { VNode } from 'preact';
import { formatDuration, listSome } from '../../../loop/format.js';
import { pageLinks } from '../../../loop/page-links.js';
import type { Input } from '../../../service/catalogue.js';
import type { TaskView } from '../../../service/queries/task.js';
import { verdictWord } from '../../../loop/task-words.js';
import { Artifacts } from '../../parts/artifacts.js';
import { Commit, Fold, Moment, Section, Tag } from '../../parts/bits.js';
import { Answer } from '../../parts/states.js';
import { Markdown, Output, Sentence, visible } from '../../parts/text.js';
import { useQuery } from '../../state/query.js';

function Checks({ attempt }: { attempt: Input<'checks'> }): VNode {
  return (
    <Answer to={useQuery('checks', attempt)}>
      {({ checks }) =>
        checks.length === 0 ? (
          <p class="soft">No check ran.</p>
        ) : (
          checks.map(({ command, passed, durationMs, output }) => (
            <div class="check">
              <p class="facts">
                <Tag word={passed ? 'passed' : 'failed'} />
                <code>{visible(command)}</code>
                <span>{formatDuration(durationMs)}</span>
              </p>
              {output ? (
                <Output text={output} label={`Output of ${command}`} />
              ) : (
                <p class="soft">It printed nothing.</p>
              )}
            </div>
          ))
        )
      }
    </Answer>
  );
}

export function Attempts({ task: { workflowId: loop, history, phases } }: { task: TaskView }): VNode | null {
  const attempts = history?.attempts ?? [];
  if (attempts.length === 0) return null;
  const cards = attempts.map((attempt, index) => {
    const { run, seq, verdict, summary, commit, endedAt, failingTests, hookOutput, closingMessage, artifacts } =
      attempt;
    const [phase, isLast] = [phases[index], index === attempts.length - 1];
    return (
      <li class="card attempt" key={`${run} ${seq}`}>
        <p class="facts">
          <b>Attempt {index + 1}</b>
          <Tag word={verdictWord(attempt)} />
          {commit && <Commit id={commit} />}
          {attempt.host && <span>on {visible(attempt.host)}</span>}
          <Moment at={endedAt} />
        </p>
        <p>
          <Sentence text={summary} />
        </p>
        {failingTests.length > 0 && <p class="soft">Failing: {visible(listSome(failingTests, 10))}</p>}
        {hookOutput && <Output text={hookOutput} label="What a git hook said" />}
        {closingMessage && (
          <Fold summary="What the agent said">
            <Markdown text={closingMessage} />
          </Fold>
        )}
        {phase ? (
          <Fold summary="Output of the checks" isOpen={isLast && verdict === 'rejected'}>
            <Checks attempt={{ loop, run, phase, seq }} />
          </Fold>
        ) : (
          <p class="soft">Its logs have been removed.</p>
        )}
        {phase && !isLast && artifacts.length > 0 && (
          <Fold summary="Screenshots and files">
            <Artifacts loop={loop} artifacts={artifacts} />
          </Fold>
        )}
        {phase && (
          <p class="facts">
            <a href={pageLinks.transcript(loop, run, phase, seq)}>Transcript</a>
            <a href={pageLinks.run(loop, run)}>Its run</a>
          </p>
        )}
      </li>
    );
  });
  return (
    <Section title="Attempts">
      <ul class="stack">{cards.toReversed()}</ul>
    </Section>
  );
}
