import type { Node } from 'jsonc-parser';
import { RalphError } from '../../loop/errors.js';
import { stringIn } from '../project-files.js';
import { editsToSet, fieldsOf, itemsOf, keyOf, lineCounter, parseJson, textOf } from './prd/json.js';
import { draftFrom, rankIn, recordFormat, type Records, type TaskRecord } from './records.js';

const FILE = '.taskmaster/tasks/tasks.json';
const PATH = /^(.*[\\/]|)\.taskmaster[\\/]tasks[\\/][^\\/]+\.json$/;
const DETAILS = ['description', 'details', 'teststrategy', 'acceptancecriteria'];

/** Each tag has a list of its own, with ids that start again. A file from before tags has one list, at the top. */
function listOf(file: string, root: Node, tag: string | undefined): Node[] {
  const untagged = fieldsOf(root).get('tasks');
  if (untagged?.type === 'array') return itemsOf(untagged);
  const tags = (root.children ?? []).flatMap((property) => property.children?.[1] ?? []);
  const lists = tags.filter((value) => fieldsOf(value).get('tasks')?.type === 'array');
  const wanted = lists.find((value) => keyOf(value) === (tag ?? 'master'));
  const chosen = wanted ?? (tag === undefined && lists.length === 1 ? lists[0] : undefined);
  if (chosen) return itemsOf(fieldsOf(chosen).get('tasks'));
  throw new RalphError(
    `${file}:1: there are no tasks under the current tag, "${tag ?? 'master'}"; choose one with \`task-master use-tag\` (it has: ${lists.map(keyOf).join(', ') || 'none'})`,
  );
}

function read(file: string, text: string, tag?: string): Records {
  const root = parseJson(file, text);
  if (!root || root.children?.length === 0) return { records: [] };
  const lineAt = lineCounter(text);
  const records: TaskRecord[] = [];
  const cancelled = new Set<string | null>();

  const add = (node: Node, parent?: number, siblingIds: string[] = []): void => {
    const [fields, line] = [fieldsOf(node), lineAt(node.offset)];
    const draft = draftFrom(fields, DETAILS, line);
    if (draft.ownId === null) throw new RalphError(`${file}:${line}: this task has no "id"; give it one`);
    const above = records[parent ?? -1];
    // Under a task, a bare id is that of one of its subtasks, or else of a task.
    const inFull = (id: string): string =>
      above && !id.includes('.') && (siblingIds.includes(id) || siblingIds.includes(`${above.draft.ownId}.${id}`))
        ? `${above.draft.ownId}.${id}`
        : id;
    const status = textOf(fields.get('status'));
    draft.ownId = inFull(draft.ownId);
    draft.parent = parent;
    draft.statements = itemsOf(fields.get('dependencies')).map((id) => ({ text: inFull(textOf(id)), kind: 'id' }));
    if (status === 'cancelled') cancelled.add(draft.ownId);
    if (status === 'review') draft.hold = 'manual';
    // Task Master never offers what is left under a finished task.
    if (above?.draft.done && !draft.done) draft.hold = 'optional';
    const index = records.length;
    records.push({
      draft,
      rank: rankIn(fields),
      edits: (done) => editsToSet(text, node, 'status', done ? '"done"' : '"pending"'),
      howToMark: () =>
        `Set \`"status": "done"\` in the ${above ? 'subtask' : 'task'} that starts on line ${line} of ${file}, by editing the file.`,
    });
    const subtasks = above ? [] : itemsOf(fields.get('subtasks'));
    const ids = subtasks.map((subtask) => textOf(fieldsOf(subtask).get('id')));
    for (const subtask of subtasks) add(subtask, index, ids);
  };
  for (const task of listOf(file, root, tag)) add(task);
  for (const { draft } of records) draft.statements = draft.statements.filter(({ text: id }) => !cancelled.has(id));
  return { records };
}

/** Task Master's tasks.json. The setting is the current tag. */
export const taskmaster = recordFormat({
  name: 'taskmaster',
  find: (project) => [FILE].filter(project.exists),
  claims: (file) => PATH.test(file),
  settingOf(file, project) {
    const folder = `${PATH.exec(file)?.[1] ?? ''}.taskmaster`;
    return (
      stringIn(project, `${folder}/state.json`, 'currentTag') ??
      stringIn(project, `${folder}/config.json`, 'global', 'defaultTag')
    );
  },
  read,
  schedule: 'parallel-marks',
});
