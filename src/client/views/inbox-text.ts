import { hostOf } from '../../loop/command-line.js';
import { clip, formatTime, listSome, oneLine, plural } from '../../loop/format.js';
import { describeArtifacts } from '../../run/report/artifacts.js';
import type { InboxItem } from '../../run/report/inbox-item.js';
import { ITEM_HEADINGS, type ItemKind } from '../../run/report/inbox-kinds.js';
import { isOnThisMachine } from '../../service/projects/find.js';
import type { Machine } from '../../service/remote/machine.js';
import { machineLines, unheardOf } from './machines-text.js';
import type { Style } from '../terminal.js';
import type { Line } from './status-text.js';

const STYLES: Record<ItemKind, Style> = {
  question: 'cyan',
  waiting: 'cyan',
  held: 'yellow',
  'set-aside': 'red',
  branch: 'cyan',
  'old-runs': 'yellow',
  flag: 'yellow',
  run: 'red',
  github: 'cyan',
  schedule: 'red',
  landed: 'green',
};

const MOST_LANDED = 20;
const ARTIFACT_LINES = 3;
const SAID_CHARS = 400;

function nameOf({ project, workflowId, task, request }: InboxItem): string {
  const place = isOnThisMachine(workflowId) ? project : `${project} on ${hostOf(workflowId)}`;
  if (request) return `${place}, request ${request}: ${task?.title}`;
  return task ? `${place}, ${task.hasOwnId ? `${task.id} ` : ''}${task.title}` : place;
}

const workOf = ({ commits, evidence }: InboxItem): string =>
  [evidence, ...commits.slice(-3).map((commit) => commit.slice(0, 7))].filter(Boolean).join(', ');

/** Every line is indented, so that an agent's text cannot pass for an item or a command. */
const quoted = (text: string): Line[] =>
  text
    .trim()
    .split('\n')
    .map((line) => [`  | ${line}`.trimEnd()]);

/** The screenshots come first, and the report has the rest. */
const artifactLines = ({ artifacts }: InboxItem): Line[] =>
  describeArtifacts(artifacts)
    .slice(0, ARTIFACT_LINES)
    .map((line): Line => [`  ${line}`, 'dim']);

export function itemLines(item: InboxItem): Line[] {
  const { id, kind, at, text, failingTests, hookOutput, closingMessage, ref, command, alternatives } = item;
  const details = [
    failingTests.length > 0 && `Failing: ${listSome(failingTests)}`,
    closingMessage && `The agent said: ${clip(oneLine(closingMessage), SAID_CHARS)}`,
    ref && `Its saved work is on ${ref}`,
    workOf(item) && `Landed: ${workOf(item)}`,
    item.shown.length > 0 && `Shown: ${item.shown.join(' ')}`,
  ];
  return [
    [`${ITEM_HEADINGS[kind]}: ${nameOf(item)}  [${id}, ${formatTime(at).slice(0, -3)}]`, STYLES[kind]],
    ...quoted(text),
    ...(hookOutput ? [['  A git hook said:'] as Line, ...quoted(hookOutput)] : []),
    ...details.flatMap((detail): Line[] => (detail ? [[`  ${oneLine(detail)}`]] : [])),
    ...artifactLines(item),
    ...alternatives.map((other): Line => [`  Also possible: ${other}`, 'dim']),
    [`  $ ${command}`, 'bold'],
  ];
}

export function inboxLines(items: InboxItem[], machines: Machine[] = []): Line[] {
  const needs = items.filter(({ kind }) => kind !== 'landed');
  const landed = items.filter(({ kind }) => kind === 'landed').sort((a, b) => (a.at < b.at ? 1 : -1));
  const projects = new Set(needs.map(({ workflowId, dir }) => `${hostOf(workflowId)} ${dir}`)).size;
  const title = `${plural(needs.length, 'item')} for you in ${plural(projects, 'project')}.`;
  const more = landed.length - MOST_LANDED;
  const empty =
    unheardOf(machines).length > 0
      ? 'Not every machine has answered, so something may need you.'
      : 'Nothing needs you.';
  return [
    [needs.length > 0 ? title : empty, 'bold'],
    ...machineLines(machines),
    ...needs.flatMap((item): Line[] => [[''], ...itemLines(item)]),
    ...(landed.length > 0 ? ([[''], ['Landed in the last three days', 'bold']] as Line[]) : []),
    ...landed
      .slice(0, MOST_LANDED)
      .flatMap((item): Line[] => [
        [`${nameOf(item)} (${workOf(item)})  [${item.id}]`, 'green'],
        ...artifactLines(item),
        [`  $ ${item.command}`, 'dim'],
      ]),
    ...(more > 0 ? [[`and ${more} more, which \`ralph-client inbox --json\` lists.`] as Line] : []),
  ];
}
