import type { Document } from 'yaml';
import { RalphError } from '../../loop/errors.js';
import { flagsOf, habitOf, valueFor } from './prd/flags.js';
import { keyOf, lineCounter, textOf } from './prd/json.js';
import { draftOf } from './prd/stories.js';
import { recordFormat, type Records, type TaskRecord } from './records.js';
import { editToSet, fieldsOfMap, parseYaml, yaml } from './yaml.js';

/** `tasks` is a list, or a mapping of named lists. */
function entriesOf(file: string, document: Document): unknown[] {
  const tasks = document.get('tasks', true);
  if (document.contents === null || (yaml().isScalar(tasks) && tasks.value === null)) return [];
  const lists = yaml().isMap(tasks) ? tasks.items.map(({ value }) => value) : [tasks];
  if (lists.every(yaml().isSeq)) return lists.flatMap(({ items }) => items);
  throw new RalphError(
    `${file}:1: no task list was recognised; list them under "tasks:", each with a "title", or use Markdown or JSON`,
  );
}

function read(file: string, text: string): Records {
  const document = parseYaml(file, text);
  const lineAt = lineCounter(text);
  const entries = entriesOf(file, document).map((map) => {
    const line = lineAt(yaml().isNode(map) ? (map.range?.[0] ?? 0) : 0);
    const fields = yaml().isMap(map) ? fieldsOfMap(file, line, map, document) : undefined;
    if (yaml().isMap(map) && fields && textOf(fields.get('title')) !== '') return { map, line, fields };
    throw new RalphError(`${file}:${line}: this task has no title; write it as "- title: ..."`);
  });
  const habit = habitOf(entries.map(({ fields }) => fields));
  const records = entries.map(({ map, line, fields }): TaskRecord => {
    const group = textOf(fields.get('parallelgroup')).replace(/^0$/, '');
    fields.delete('parallelgroup');
    const own = flagsOf(fields);
    const values = (done: boolean): [key: string, value: string][] =>
      (own.length > 0 ? own : [habit.flag]).map((flag) => [
        flag ? keyOf(flag) : 'completed',
        String(JSON.parse(valueFor(flag, done, habit))),
      ]);
    return {
      draft: { ...draftOf({ fields, group: group && `Group ${group}` }, line), parallel: group !== '' },
      edits: (done) => values(done).map(([key, value]) => editToSet(text, map, key, value)),
      howToMark: () => `Set \`${values(true)[0]?.join(': ')}\` in the entry that starts on line ${line} of ${file}.`,
    };
  });
  return { records };
}

const FILES = ['tasks.yaml', 'tasks.yml', 'PRD.yaml', '.ralphy/tasks.yaml'];

// Tekton, Ansible and CrewAI have a tasks.yaml too.
const isTaskList = (text: string): boolean => /^tasks:/m.test(text) && /^[ {-]*title:/m.test(text);

/** The YAML task list of ralphy. Neighbours with one `parallel_group` above 0 may run together. */
export const ralphy = recordFormat({
  name: 'ralphy',
  find: (project) => FILES.filter((file) => isTaskList(project.read(file) ?? '')),
  claims: (file) => /\.ya?ml$/i.test(file),
  read,
  schedule: 'parallel-marks',
});
