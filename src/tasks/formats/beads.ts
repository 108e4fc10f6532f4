import type { Node } from 'jsonc-parser';
import { RalphError } from '../../loop/errors.js';
import { slugOf } from '../ids.js';
import { editsToSet, type Fields, fieldsOf, itemsOf, parseJson, textOf } from './prd/json.js';
import { draftFrom, rankIn, recordFormat, type Records, type TaskRecord } from './records.js';

const FILE = '.beads/issues.jsonl';
const DETAILS = ['description', 'design', 'acceptancecriteria', 'notes'];
const BLOCKING = ['blocks', 'conditional-blocks', 'waits-for'];
const NOT_WORK = ['message', 'event', 'agent', 'role', 'rig'];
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

function recordOf(file: string, source: string, start: number, node: Node, line: number): TaskRecord {
  const fields = fieldsOf(node);
  const draft = draftFrom(fields, DETAILS, line);
  if (textOf(fields.get('title')) === '')
    throw new RalphError(`${file}:${line}: this line has no "title"; JSON Lines are read as the issues of beads`);
  draft.statements = linksOf(fields, BLOCKING).map((text) => ({ text, kind: 'id' }));
  if (draft.hold === 'blocked' && draft.statements.length > 0) draft.hold = null;
  if (!draft.done && textOf(fields.get('issuetype')) === 'gate') draft.hold = 'manual';
  const edits: TaskRecord['edits'] = (done) => [
    ...editsToSet(source, node, 'status', done ? '"closed"' : '"open"'),
    // An import dates a closed issue by itself, but refuses an open one that has a date.
    ...(!done && fields.has('closedat') ? editsToSet(source, node, 'closed_at', 'null') : []),
  ];
  return {
    draft,
    rank: rankIn(fields),
    edits: (done) => edits(done).map((edit) => ({ ...edit, start: start + edit.start, end: start + edit.end })),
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
