// Every project with its last run, and one project's past runs.
import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { hostOf, projectOf } from '../../loop/command-line.js';
import { formatCost } from '../../loop/format.js';
import { pageLinks } from '../../loop/page-links.js';
import type { LastRun, ProjectRow } from '../../service/queries/projects.js';
import { Heading, Moment } from '../parts/bits.js';
import { RunState } from '../parts/run-state.js';
import { Answer, Empty, UnheardMachines } from '../parts/states.js';
import { Sentence, visible } from '../parts/text.js';
import { useQuery } from '../state/query.js';
import { useOtherHost } from '../state/session.js';

const RUNS_AT_ONCE = 20;

function RunRow({
  loop,
  run,
  name,
  children,
}: {
  loop: string;
  run: LastRun;
  name: ComponentChildren;
  children?: ComponentChildren;
}): VNode {
  const { outcome, reason } = run;
  const live = useQuery('status', outcome ? null : { loop }, { everyMs: 4000 });
  const tasks = (!outcome && live.data?.status.tasks) || run.tasks;
  return (
    <li class="row">
      <div class="row-main">
        <p>
          <a class="row-name" href={pageLinks.run(loop, run.run)}>
            {name}
          </a>{' '}
          <RunState outcome={outcome} live={live} />
        </p>
        {reason && (
          <p class="soft one-line">
            <Sentence text={reason} />
          </p>
        )}
      </div>
      <p class="facts">
        {tasks && tasks.total > 0 && (
          <span>
            {tasks.done} of {tasks.total} done
          </span>
        )}
        <span>{formatCost(run)}</span>
        {children}
      </p>
    </li>
  );
}

function Project({ row: { workflowId, project, lastRun } }: { row: ProjectRow }): VNode {
  const host = useOtherHost(workflowId);
  const name = (
    <>
      {visible(project)}
      {host && <span class="soft"> on {host}</span>}
    </>
  );
  if (!lastRun)
    return (
      <li class="row">
        <p class="row-name">{name}</p>
        <p class="soft">No run yet</p>
      </li>
    );
  return (
    <RunRow loop={workflowId} run={lastRun} name={name}>
      <Moment at={lastRun.startedAt} />
      <a href={pageLinks.runs(workflowId)} aria-label={`All runs of ${project}`}>
        All runs
      </a>
    </RunRow>
  );
}

/** Running ones first, then the newest. */
const rankOf = ({ lastRun }: ProjectRow): string => `${Number(lastRun?.outcome === null)} ${lastRun?.startedAt ?? ''}`;

export function ProjectsScreen(): VNode {
  const query = useQuery('projects', {}, { everyMs: 4000 });
  return (
    <>
      <Heading title="Projects" />
      <Answer to={query}>
        {({ projects, machines }) => (
          <>
            <UnheardMachines machines={machines} />
            {projects.length === 0 ? (
              <Empty title="No project to show">
                In a project's folder, run <code>ralph-client start build</code>.
              </Empty>
            ) : (
              <ul class="card rows">
                {projects
                  .toSorted((a, b) => rankOf(b).localeCompare(rankOf(a)))
                  .map((row) => (
                    <Project key={row.workflowId} row={row} />
                  ))}
              </ul>
            )}
          </>
        )}
      </Answer>
    </>
  );
}

function Runs({ loop, before }: { loop: string; before?: string }): VNode {
  const [showsOlder, setShowsOlder] = useState(false);
  const query = useQuery('runs', { loop, before, limit: RUNS_AT_ONCE }, { everyMs: before ? 0 : 5000 });
  return (
    <Answer to={query}>
      {({ runs, older }) => (
        <div class="stack">
          {runs.length === 0 ? (
            <Empty title="No run is on record" />
          ) : (
            <ul class="card rows">
              {runs.toReversed().map((run) => (
                <RunRow key={run.run} loop={loop} run={run} name={<Moment at={run.startedAt} />} />
              ))}
            </ul>
          )}
          {older > 0 &&
            (showsOlder ? (
              <Runs loop={loop} before={runs[0]?.run} />
            ) : (
              <button onClick={() => setShowsOlder(true)}>Show older runs ({older})</button>
            ))}
        </div>
      )}
    </Answer>
  );
}

export function RunsScreen({ loop }: { loop: string }): VNode {
  const above = (
    <>
      <a href={pageLinks.projects()}>Projects</a>
      <span>{hostOf(loop)}</span>
    </>
  );
  return (
    <>
      <Heading title={`Runs of ${projectOf(loop)}`} above={above} />
      <Runs loop={loop} />
    </>
  );
}
