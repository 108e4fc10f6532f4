import type { Node } from 'jsonc-parser';
import { RalphError } from '../../loop/errors.js';
import type { Edit } from '../edits.js';
import { slugOf } from '../ids.js';
import type { Task } from '../types.js';
import { editsToSet, type Fields, fieldsOf, itemsOf, parseJson, textOf } from './prd/json.js';
import { draftFrom, rankIn, recordFormat, type Records, type TaskRecord } from './records.js';

const FILE = '.beads/issues.jsonl';
const DETAILS = ['description', 'design', 'acceptancecriteria', 'notes'];
const BLOCKING = ['blocks', 'conditional-blocks', 'waits-for'];
const NOT_WORK = ['message', 'event', 'agent', 'role', 'rig', 'merge-request'];
/** beads offers only these. Any other status, also one of the project's own, keeps an issue out of `bd ready`. */
const WORKABLE = ['', 'open', 'in_progress', 'blocked'];
const HAS_DATABASE = 'database';

/** The file also holds deleted issues, memories, messages and templates. */
function isWork(fields: Fields): boolean {
  const value = (key: string): string => textOf(fields.get(key));
  return (
    ['', 'issue'].includes(value('type')) &&
    !['tombstone', 'pinned'].includes(value('status')) &&
    !NOT_WORK.includes(value('issuetype')) &&
    !['pinned', 'istemplate', 'ephemeral'].some((key) => value(key) === 'true')
  );
}

function linksOf(fields: Fields, types: string[]): string[] {
  return itemsOf(fields.get('dependencies'))
    .map(fieldsOf)
    .filter((link) => types.includes(slugOf(textOf(link.get('type')).normalize('NFKC')) || 'blocks'))
    .map((link) => textOf(link.get('dependsonid')));
}

function holdOf(fields: Fields): Task['hold'] {
  const value = (key: string): string => textOf(fields.get(key));
  if (value('issuetype') === 'gate' || value('status') === 'review') return 'manual';
  if (value('status') === 'draft' || Date.parse(value('deferuntil')) > Date.now()) return 'optional';
  return WORKABLE.includes(value('status')) ? null : 'blocked';
}

const timeIn = (fields: Fields, key: string): number => Date.parse(textOf(fields.get(key))) || 0;
const asTime = (ms: number): string => JSON.stringify(new Date(ms).toISOString().replace('.000', ''));

/**
 * An import takes a row only if its `updated_at` is newer than the database's, in whole seconds. One second is added
 * in place of the time of day, so that a mark is the same text whenever it is made, and a later change in beads wins.
 */
function editsToDate(source: string, node: Node, done: boolean): Edit[] {
  const fields = fieldsOf(node);
  const [updatedMs, closedMs] = [timeIn(fields, 'updatedat'), timeIn(fields, 'closedat')];
  const set = (key: string, value: string): Edit[] => editsToSet(source, node, key, value);
  const nextMs = Math.ceil(updatedMs / 1000) * 1000 + 1000;
  // An import refuses an open issue that has a date of closing.
  const reopening = !done && fields.has('closedat') ? set('closed_at', 'null') : [];
  if (updatedMs === 0) return reopening;
  if (!done) return [...reopening, ...set('updated_at', asTime(nextMs))];
  if (closedMs === 0) return [...set('updated_at', asTime(nextMs)), ...set('closed_at', asTime(nextMs))];
  return closedMs > updatedMs ? set('updated_at', asTime(closedMs)) : [];
}

function recordOf(file: string, source: string, start: number, node: Node, line: number): TaskRecord {
  const fields = fieldsOf(node);
  const draft = draftFrom(fields, DETAILS, line);
  if (textOf(fields.get('title')) === '')
    throw new RalphError(`${file}:${line}: this line has no "title"; JSON Lines are read as the issues of beads`);
  draft.statements = linksOf(fields, BLOCKING).map((text) => ({ text, kind: 'id' }));
  if (draft.hold === 'blocked' && draft.statements.length > 0) draft.hold = null;
  if (!draft.done) draft.hold ??= holdOf(fields);
  const inFile = (edits: Edit[]): Edit[] =>
    edits.map((edit) => ({ ...edit, start: start + edit.start, end: start + edit.end }));
  return {
    draft,
    rank: rankIn(fields),
    edits: (done) =>
      inFile([...editsToSet(source, node, 'status', done ? '"closed"' : '"open"'), ...editsToDate(source, node, done)]),
    editsToComplete: () => inFile(editsToDate(source, node, true)),
    howToMark: () =>
      `Set \`"status":"closed"\` on line ${line} of ${file}, by editing the file. Do not run \`bd close\`.`,
  };
}

function read(file: string, text: string, setting?: string): Records {
  const records: TaskRecord[] = [];
  const parents: (string | undefined)[] = [];
  const skipped = new Set<string>();
  let start = 0;
  text.split(text.includes('\n') ? '\n' : '\r').forEach((source, index) => {
    const node = parseJson(file, source, index + 1);
    if (node && !isWork(fieldsOf(node))) skipped.add(textOf(fieldsOf(node).get('id')));
    else if (node) {
      records.push(recordOf(file, source, start, node, index + 1));
      parents.push(linksOf(fieldsOf(node), ['parent-child'])[0]);
    }
    start += source.length + 1;
  });
  const indexes = new Map(records.map(({ draft }, index) => [draft.ownId, index]));
  records.forEach(({ draft }, index) => {
    draft.parent = indexes.get(parents[index] ?? '');
    draft.statements = draft.statements.filter(({ text: id }) => !skipped.has(id));
  });
  const note = `${file}:1: tasks are marked in this file, not in the database of beads; run \`bd export -o ${file}\` before a run and \`bd import\` after it, and keep bd from exporting in between`;
  return { records, problems: setting === HAS_DATABASE ? [note] : [] };
}

/** The issues of beads, one on each line. The setting tells whether a database stands behind them. */
export const beads = recordFormat({
  name: 'beads',
  find: (project) => [FILE].filter(project.exists),
  claims: (file) => /\.jsonl$/i.test(file),
  settingOf(file, project) {
    const names = project.list(file.replace(/[^\\/]*$/, '.'));
    return names.some((name) => /^(?:embedded)?dolt$|\.db$/.test(name)) ? HAS_DATABASE : undefined;
  },
  read,
  schedule: 'dependencies',
});
