import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { describeEvidence } from '../../../loop/evidence.js';
import { formatDuration, formatUsd, plural } from '../../../loop/format.js';
import { pageLinks } from '../../../loop/page-links.js';
import { addSpend, type Spend } from '../../../loop/spend.js';
import type { LoopStatus } from '../../../loop/status.js';
import type { Report } from '../../../run/report/collect.js';
import { attemptDetails, tookMs } from '../../../run/report/phrases.js';
import type { Snapshot } from '../../../service/cluster/snapshot.js';
import type { RunView } from '../../../service/queries/runs.js';
import { verdictWord } from '../../../loop/task-words.js';
import {
  Commit,
  Figure,
  formatMoment,
  Heading,
  Moment,
  ProjectLink,
  Section,
  Tag,
  toneOfSpend,
} from '../../parts/bits.js';
import { DecidedList } from '../../parts/decided.js';
import { useFirstFew } from '../../parts/first-few.js';
import { RunState, stateOf, troubleOf } from '../../parts/run-state.js';
import { Answer, Notice } from '../../parts/states.js';
import { Outside, Sentence, visible } from '../../parts/text.js';
import { useQuery, type Query } from '../../state/query.js';
import { Board } from './board.js';
import { Controls } from './controls.js';
import { Lanes } from './lanes.js';
import { Pool } from './pool.js';

const LIVE_MS = 1500;
const ITERATIONS_AT_FIRST = 20;

function useClock(isRunning: boolean): void {
  const [, setNow] = useState(0);
  useEffect(() => {
    const timer = isRunning ? setInterval(() => setNow(Date.now()), 1000) : undefined;
    return () => clearInterval(timer);
  }, [isRunning]);
}

function Figures({
  view: { report, board, maxCostUsd },
  snapshot,
}: {
  view: RunView;
  snapshot: Snapshot | null;
}): VNode {
  useClock(report.endedAt === null);
  const total = board.length || report.tasks.total;
  const done = board.length > 0 ? board.filter(({ state }) => state === 'done').length : report.tasks.done;
  const { costUsd: spentUsd, costBasis } = (snapshot?.live ?? [])
    .flatMap(({ spend }) => spend ?? [])
    .reduce<Spend>(addSpend, report);
  const share = maxCostUsd > 0 ? spentUsd / maxCostUsd : undefined;
  const isUnknown = costBasis === 'unknown';
  return (
    <div class="figures">
      {total > 0 && (
        <Figure
          label="Tasks done"
          value={`${done} of ${total}`}
          note={describeEvidence(report)}
          share={done / total}
          tone="good"
        />
      )}
      <Figure
        label={isUnknown ? 'Spend that is known' : `Spend, ${costBasis}`}
        value={isUnknown && spentUsd === 0 ? 'None' : formatUsd(spentUsd)}
        note={maxCostUsd > 0 ? `of ${formatUsd(maxCostUsd)}` : 'no cap'}
        share={share}
        tone={toneOfSpend(share ?? 0)}
      />
      <Figure label="Time" value={formatDuration(tookMs(report))} note={plural(report.iterations, 'iteration')} />
    </div>
  );
}

function WaitNotice({ status }: { status: LoopStatus }): VNode | null {
  const { workflowId, state, reason, wakeAt, pending, question, approval, startedAt } = status;
  if (question ?? approval)
    return (
      <Notice tone="info">
        <b>It waits for you.</b>{' '}
        <a href={pageLinks.waiting(workflowId)}>{approval ? 'Read and approve' : 'Go to the interview'}</a>
      </Notice>
    );
  if (pending) return <Notice tone="info">It will {pending} after this iteration.</Notice>;
  if (state === 'waiting')
    return (
      <Notice>
        <b>Waiting{wakeAt && ` until ${formatMoment(wakeAt)}`}:</b> <Sentence text={reason ?? ''} />
      </Notice>
    );
  return state === 'running' && !startedAt ? (
    <Notice tone="info">Reading the plan, and running the checks for a baseline.</Notice>
  ) : null;
}

function Iterations({ report: { workflowId, run, work } }: { report: Report }): VNode | null {
  const all = work.flatMap(({ iterations }) => iterations).sort((a, b) => b.endedAt.localeCompare(a.endedAt));
  const { shown, showAllButton } = useFirstFew(all, ITERATIONS_AT_FIRST);
  if (all.length === 0) return null;
  return (
    <Section title="Iterations">
      <ul class="card rows">
        {shown.map((each) => (
          <li class="row" key={`${each.phase} ${each.seq}`}>
            <div class="row-main">
              <p>
                <span class="task-id">#{each.iteration}</span> <b>{visible(each.task)}</b>{' '}
                <Tag word={verdictWord(each)} />
              </p>
              <p class="soft">
                <Sentence text={each.summary} />
              </p>
            </div>
            <p class="facts">
              {each.commit && <Commit id={each.commit} />}
              <span>{attemptDetails(each)}</span>
              <a
                href={pageLinks.transcript(workflowId, run, each.phase, each.seq)}
                aria-label={`Transcript of iteration ${each.iteration}`}
              >
                Transcript
              </a>
            </p>
          </li>
        ))}
      </ul>
      {showAllButton}
    </Section>
  );
}

function Run({ view, live }: { view: RunView; live: Query<Snapshot> }): VNode {
  const { report, isOpen } = view;
  const { workflowId: loop, project, outcome, reason, startedAt, pullRequest, attention } = report;
  const trouble = isOpen && troubleOf(live);
  const snapshot = isOpen && !trouble ? live.data : null;
  return (
    <>
      <Heading
        title={`${project}: ${stateOf(outcome, live)}`}
        above={
          <>
            <ProjectLink loop={loop} />
            <span>
              started <Moment at={startedAt} />
            </span>
            {snapshot && <span>{snapshot.status.phase}</span>}
          </>
        }
      >
        {visible(project)} <RunState outcome={outcome} live={live} />
      </Heading>
      {reason && (
        <p class="lead">
          <Sentence text={reason} />
        </p>
      )}
      {pullRequest && (
        <p>
          Pull request: <Outside href={pullRequest}>{pullRequest}</Outside>
        </p>
      )}
      {trouble && live.error?.kind !== 'offline' && (
        <Notice>
          <Sentence text={trouble} />
        </Notice>
      )}
      {snapshot && <WaitNotice status={snapshot.status} />}
      {isOpen && <Controls loop={loop} status={snapshot?.status ?? null} />}
      <Figures view={view} snapshot={outcome ? null : live.data} />
      <Lanes view={view} snapshot={snapshot} />
      {snapshot && <Pool status={snapshot.status} />}
      <Board view={view} />
      {attention.length > 0 && (
        <Section title="Worth a look">
          <ul class="card rows">
            {attention.map((text) => (
              <li class="row">
                <Sentence text={text} />
              </li>
            ))}
          </ul>
        </Section>
      )}
      <Iterations report={report} />
      <DecidedList decisions={report.decisions} />
    </>
  );
}

export function RunScreen({ loop, run }: { loop: string; run: string }): VNode {
  const query = useQuery('run', { loop, run }, { everyMs: ({ isOpen }) => (isOpen ? LIVE_MS : 10 * LIVE_MS) });
  const live = useQuery('status', query.data?.isOpen ? { loop } : null, { everyMs: LIVE_MS });
  return (
    <>
      {!query.data && <Heading title="Run" above={<ProjectLink loop={loop} />} />}
      <Answer to={query}>{(view) => <Run view={view} live={live} />}</Answer>
    </>
  );
}
