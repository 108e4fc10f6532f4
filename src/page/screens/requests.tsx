// The box for handing over work, and what has been handed over.
import type { VNode } from 'preact';
import { useContext, useId, useState } from 'preact/hooks';
import { folderPartOf, hostOf } from '../../loop/command-line.js';
import { formatCost } from '../../loop/format.js';
import { pageLinks } from '../../loop/page-links.js';
import { isClosed, worthListing, type RequestRow, type RequestState } from '../../loop/request.js';
import { allows } from '../../loop/roles.js';
import type { ProjectRow } from '../../service/queries/projects.js';
import { Heading, Moment, Section, Tag, type Tone } from '../parts/bits.js';
import { Decisions } from '../parts/decisions.js';
import { ActionState, TextForm } from '../parts/forms.js';
import { Answer, Empty, UnheardMachines } from '../parts/states.js';
import { Outside, Sentence, visible } from '../parts/text.js';
import { useAction } from '../state/action.js';
import { call } from '../state/api.js';
import { useQuery } from '../state/query.js';
import { InboxContext } from '../state/session.js';

const TONES: Record<RequestState, Tone> = {
  question: 'info',
  ready: 'good',
  unfinished: 'bad',
  stopped: 'warn',
  running: 'info',
  queued: 'plain',
  proposed: 'good',
  landed: 'good',
  dropped: 'plain',
};

type Option = [value: string, text: string];

function Choice({
  label,
  options,
  value,
  onChange,
}: {
  label: string;
  options: Option[];
  value: string;
  onChange: (value: string) => void;
}): VNode {
  const id = useId();
  return (
    <div>
      <label for={id}>{label}</label>
      <select id={id} value={value} onChange={({ currentTarget }) => onChange(currentTarget.value)}>
        {options.map(([each, text]) => (
          <option value={each}>{visible(text)}</option>
        ))}
      </select>
    </div>
  );
}

function Field({
  label,
  type,
  value,
  onChange,
}: {
  label: string;
  type: 'number' | 'time';
  value: string;
  onChange: (value: string) => void;
}): VNode {
  const id = useId();
  return (
    <div>
      <label for={id}>{label}</label>
      <input
        id={id}
        type={type}
        step={type === 'number' ? 'any' : undefined}
        value={value}
        onInput={({ currentTarget }) => onChange(currentTarget.value)}
      />
    </div>
  );
}

/** One for each folder, since the loops of its issues share it. Its own has the shortest name. */
function foldersOf(projects: ProjectRow[]): ProjectRow[] {
  const byLength = projects.toSorted((a, b) => b.workflowId.length - a.workflowId.length);
  const folders = [...new Map(byLength.map((row) => [folderPartOf(row.workflowId), row])).values()];
  return folders.sort((a, b) => (b.lastRun?.startedAt ?? '').localeCompare(a.lastRun?.startedAt ?? ''));
}

function AddBox({ projects, requests }: { projects: ProjectRow[]; requests: RequestRow[] }): VNode {
  const [form, setForm] = useState({ loop: projects[0]?.workflowId ?? '', after: '', at: '', cap: '' });
  const action = useAction();
  const { loop, after, at, cap } = form;
  const bound = (key: keyof typeof form): { value: string; onChange: (value: string) => void } => ({
    value: form[key],
    onChange: (value) => setForm({ ...form, ...(key === 'loop' && { after: '' }), [key]: value }),
  });
  const earlier = requests.filter(
    ({ workflowId, state }) =>
      folderPartOf(workflowId) === folderPartOf(loop) && state !== 'dropped' && state !== 'landed',
  );
  const nameOf = ({ workflowId, project, dir }: ProjectRow): string =>
    projects.filter((each) => each.project === project).length > 1 ? `${dir} on ${hostOf(workflowId)}` : project;

  const send = (text: string): Promise<boolean> =>
    action.run(async () => {
      if (cap && !(Number(cap) > 0)) throw new Error('The cap must be more than 0 dollars.');
      const wanted = {
        after: after || undefined,
        at: at || undefined,
        cap: cap ? { maxCostUsd: Number(cap) } : undefined,
      };
      const { name, isNew, intro } = await call('add', { loop, text, ...wanted });
      setForm({ ...form, after: '' });
      return isNew
        ? [`Added ${name}.`, ...intro.map((line) => line.replace(/\.?$/, '.'))].join(' ')
        : `That was added before, as ${name}.`;
    });
  return (
    <div class="card">
      <TextForm
        draftName="add"
        label="What should be done? The first line is its title."
        isBusy={action.isBusy}
        buttons={[{ label: 'Add', send }]}
      >
        <div class="fields">
          <Choice label="Project" options={projects.map((row) => [row.workflowId, nameOf(row)])} {...bound('loop')} />
          <Choice
            label="Builds on"
            options={[['', 'your branch'], ...earlier.map(({ name }): Option => [name, name])]}
            {...bound('after')}
          />
          <Field label="Cap in $ (optional)" type="number" {...bound('cap')} />
          <Field label="Start at (optional)" type="time" {...bound('at')} />
        </div>
      </TextForm>
      <ActionState action={action} />
    </div>
  );
}

function Request({ row }: { row: RequestRow }): VNode {
  const { name, workflowId: loop, project, title, state, reason, run, branch, pullRequest, addedAt } = row;
  const link = state === 'ready' ? pageLinks.branch(loop, branch) : run && pageLinks.run(loop, run);
  const needsPerson = ['question', 'ready', 'unfinished', 'stopped'].includes(state);
  return (
    <li class="row">
      <div class="row-main">
        <p>
          {link ? (
            <a class="row-name" href={link}>
              {name}
            </a>
          ) : (
            <span class="row-name">{name}</span>
          )}{' '}
          <Tag word={state} tone={TONES[state]} />
        </p>
        <p class="soft one-line">{visible(title)}</p>
        {state === 'queued' && (
          <p class="soft">
            <Sentence text={`Waits for ${reason}`} />
          </p>
        )}
      </div>
      <p class="facts">
        <span>{visible(project)}</span>
        {run && <span>{formatCost(row)}</span>}
        <Moment at={addedAt} />
        {pullRequest && <Outside href={pullRequest}>Pull request</Outside>}
        {needsPerson && <a href={pageLinks.inbox()}>In the inbox</a>}
      </p>
      {!isClosed(state) && <Decisions subject={{ loop, version: undefined, request: name }} offers={['drop']} />}
    </li>
  );
}

export function RequestsScreen(): VNode {
  const [requests, projects] = [useQuery('requests', {}, { everyMs: 3000 }), useQuery('projects', {}, { everyMs: 0 })];
  const machines = useContext(InboxContext).data?.machines ?? [];
  const mayAdd = ({ workflowId }: ProjectRow): boolean =>
    allows(machines.find(({ name }) => name === hostOf(workflowId))?.role ?? 'view', 'decide');
  const folders = foldersOf(projects.data?.projects ?? []).filter(mayAdd);
  return (
    <>
      <Heading title="Requests" />
      {folders.length > 0 && <AddBox projects={folders} requests={requests.data?.requests ?? []} />}
      <Section title="Handed over">
        <Answer to={requests}>
          {({ requests: rows, machines: asked }) => (
            <>
              <UnheardMachines machines={asked} />
              {rows.length === 0 ? (
                <Empty title="No request yet">
                  In a project's folder, run <code>ralph-client add "TEXT"</code>. Each request gets a branch of its
                  own.
                </Empty>
              ) : (
                <ul class="card rows">
                  {worthListing(rows)
                    .toReversed()
                    .map((row) => (
                      <Request key={row.workflowId} row={row} />
                    ))}
                </ul>
              )}
            </>
          )}
        </Answer>
      </Section>
    </>
  );
}
