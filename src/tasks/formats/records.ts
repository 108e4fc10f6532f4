// What the formats share that keep each task as a record with named fields.
import { assemble, type Draft, noSuchTask } from '../assemble.js';
import { applyEdits, type Edit } from '../edits.js';
import { ancestorsOf, marksToChange } from '../families.js';
import { assignIds } from '../ids.js';
import { rankOf } from '../priority.js';
import type { Plan, TaskFormat } from '../types.js';
import { type Fields, textOf } from './prd/json.js';
import { draftOf } from './prd/stories.js';

export interface TaskRecord {
  draft: Draft;
  /** Lower goes first. */
  rank?: number;
  /** The edits that give its own status this verdict. */
  edits(done: boolean): Edit[];
  /** What its tool needs beside the status, where an agent has set only that to done. */
  editsToComplete?(): Edit[];
  howToMark(): string;
}

export interface Records {
  records: TaskRecord[];
  problems?: string[];
}

interface RecordFormat extends Omit<TaskFormat, 'parse' | 'mark' | 'howToMark'> {
  read(file: string, text: string, setting?: string): Records;
  /** Used unless the records state dependencies. */
  schedule: Plan['schedule'];
}

const MIDDLE_RANK = 2;

export const rankIn = (fields: Fields): number => rankOf(textOf(fields.get('priority'))) ?? MIDDLE_RANK;

/** A record read as a story of prd.json is, from these of its fields alone. */
export function draftFrom(fields: Fields, keys: string[], line: number): Draft {
  const wanted = ['id', 'title', 'status', 'model', 'verify', 'verifycommands', ...keys];
  return draftOf({ fields: new Map([...fields].filter(([key]) => wanted.includes(key))), group: '' }, line);
}

export function recordFormat(format: RecordFormat): TaskFormat {
  const locate = (file: string, text: string, id: string, setting?: string): [TaskRecord[], Draft[], number] => {
    const { records } = format.read(file, text, setting);
    const drafts = records.map(({ draft }) => draft);
    const index = assignIds(drafts).indexOf(id);
    if (index < 0) throw noSuchTask(file, id);
    return [records, drafts, index];
  };
  return {
    ...format,
    parse: (file, text, setting) => planOf(format, file, format.read(file, text, setting)),
    mark(file, text, id, done, setting) {
      const [records, drafts, index] = locate(file, text, id, setting);
      const rest = done && drafts[index]?.done ? (records[index]?.editsToComplete?.() ?? []) : [];
      const marks = marksToChange(drafts, index, done).flatMap((at) => records[at]?.edits(done) ?? []);
      return applyEdits(text, [...rest, ...marks]);
    },
    howToMark(file, text, id, setting) {
      const [records, , index] = locate(file, text, id, setting);
      return records[index]?.howToMark() ?? '';
    },
  };
}

function planOf({ name, schedule }: RecordFormat, file: string, { records, problems = [] }: Records): Plan {
  if (records.length === 0) return { format: name, reading: 'empty', tasks: [], problems };
  const drafts = records.map(({ draft }) => draft);
  const assembled = assemble(file, drafts, true);
  // Subtasks go by their parent's priority first, so that a family stays together.
  const ordered = assembled.tasks.map((task, index) => {
    const top = ancestorsOf(drafts, index).at(-1) ?? index;
    return {
      task,
      top,
      topRank: records[top]?.rank ?? 0,
      rank: top === index ? -Infinity : (records[index]?.rank ?? 0),
    };
  });
  ordered.sort((a, b) => a.topRank - b.topRank || a.top - b.top || a.rank - b.rank);
  return {
    format: name,
    reading: 'tasks',
    tasks: ordered.map(({ task, topRank }) => ({ ...task, priority: topRank })),
    problems: [...problems, ...assembled.problems],
    schedule: assembled.statesDependencies ? 'dependencies' : schedule,
  };
}
