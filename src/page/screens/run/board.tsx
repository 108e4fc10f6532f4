// A run's tasks by state, each with those that it comes after.
import type { VNode } from 'preact';
import { pageLinks } from '../../../loop/page-links.js';
import type { BoardTask } from '../../../run/report/board.js';
import type { RunView } from '../../../service/queries/runs.js';
import { Section, Tag, TaskName, toneOf } from '../../parts/bits.js';
import { useFirstFew } from '../../parts/first-few.js';
import { Sentence, visible } from '../../parts/text.js';

const COLUMNS: [title: string, states: BoardTask['state'][]][] = [
  ['To do', ['ready', 'waiting']],
  ['Under way', ['working']],
  ['Set aside or blocked', ['set-aside', 'blocked']],
  ['Done', ['done']],
];
const TASKS_AT_FIRST = 8;

function TaskCard({ task, view: { board, report } }: { task: BoardTask; view: RunView }): VNode {
  const { id, hasOwnId, title, state, why, dependsOn } = task;
  const evidence = report.work.find((each) => each.title === title)?.evidence;
  const earlier = board.filter((each) => dependsOn.includes(each.id));
  return (
    <li class={`card task ${state === 'waiting' ? 'plain' : toneOf(state)}`}>
      <a href={pageLinks.task(report.workflowId, hasOwnId ? id : title)}>
        <TaskName id={hasOwnId && id} title={title} />
      </a>{' '}
      {evidence && <Tag word={evidence} />}
      {why && (
        <p class="soft few-lines">
          <Sentence text={why} />
        </p>
      )}
      {earlier.length > 0 && (
        <p class="soft">
          {state === 'waiting' ? 'Waits for' : 'After'}{' '}
          {earlier.map((each) => (
            <span class={`chip ${each.state === 'done' ? 'good' : 'plain'}`} title={each.title}>
              {each.state === 'done' && '✓ '}
              {visible(each.hasOwnId ? each.id : each.title)}
            </span>
          ))}
        </p>
      )}
    </li>
  );
}

function Column({ title, tasks, view }: { title: string; tasks: BoardTask[]; view: RunView }): VNode {
  const { shown, showAllButton } = useFirstFew(tasks, TASKS_AT_FIRST);
  return (
    <div class={tasks.length > 0 ? 'column' : 'column is-empty'} role="group" aria-label={title}>
      <h3>
        {title} <span class="soft">{tasks.length}</span>
      </h3>
      <ul class="stack">
        {shown.map((task) => (
          <TaskCard key={task.key} task={task} view={view} />
        ))}
      </ul>
      {showAllButton}
    </div>
  );
}

export function Board({ view }: { view: RunView }): VNode | null {
  if (view.board.length === 0) return null;
  return (
    <Section title="Tasks">
      <div class="board">
        {COLUMNS.map(([title, states]) => (
          <Column title={title} tasks={view.board.filter(({ state }) => states.includes(state))} view={view} />
        ))}
      </div>
    </Section>
  );
}
