import { readFileSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { checksIn } from '../../src/tasks/checks.js';
import { matchTasks } from '../../src/tasks/identity.js';
import { markTask, parsePlan } from '../../src/tasks/registry.js';
import { survey } from '../../src/tasks/select.js';

/** A real file from a public repository, with model-labelled expectations. */
interface Entry {
  file: string;
  /** Where it stood in its own repository, which is the name a user's file would have. */
  path: string;
  kind: 'plan' | 'prd' | 'speckit' | 'agents' | 'toml';
  total: number | null;
  done: number | null;
  open: number | null;
  /** An id, or the start of a title. */
  next: string | null;
  commands?: string[];
  confident: boolean;
}

const read = (file: string): string =>
  readFileSync(new URL(`../../../shared/task-files/${file}`, import.meta.url), 'utf8');
const manifest = JSON.parse(read('manifest.json')) as Entry[];
const taskFiles = manifest.filter(({ kind }) => ['plan', 'prd', 'speckit'].includes(kind));
const unfinished = taskFiles.filter(({ open }) => open);

describe('files with a confident label', () => {
  test.each(taskFiles.filter(({ confident }) => confident))('$file has the labelled counts and next task', (entry) => {
    const plan = parsePlan(entry.path, read(entry.file));
    const { total, done, open, ready } = survey(plan);
    expect(plan.reading).toBe(entry.total === 0 ? 'empty' : 'tasks');
    expect({ total, done, open }).toEqual({ total: entry.total, done: entry.done, open: entry.open });
    const [next] = ready;
    const names = next ? [next.id, next.title.slice(0, entry.next?.length)] : [null];
    expect(names).toContain(entry.next);
  });

  test.each(manifest.filter(({ kind, confident }) => kind === 'agents' && confident))(
    '$file gives the labelled checks',
    ({ file, commands }) => {
      expect(checksIn(read(file))).toEqual(commands);
    },
  );
});

describe('files with open work', () => {
  test.each(unfinished)('$file does not read as complete', ({ file, path }) => {
    const plan = parsePlan(path, read(file));
    expect(plan.reading === 'free-form' || survey(plan).required > 0).toBe(true);
  });

  test.each(unfinished)('$file is finished by marking one task at a time', ({ file, path }) => {
    let text = read(file);
    let { tasks } = parsePlan(path, text);
    const standing = (): ReturnType<typeof survey> => survey({ format: '', reading: 'tasks', tasks, problems: [] });
    for (let left = standing().required; left > 0; left--) {
      const { ready, held } = standing();
      const id = (ready[0] ?? held[0]?.task)?.id ?? '';
      text = markTask(path, text, id, true);
      const plan = parsePlan(path, text);
      const after = plan.finished ?? plan.tasks;
      const matches = matchTasks(tasks, after);
      expect(after.map((task) => [task.id, task.done])).toEqual(
        tasks.map((task) => [matches.get(task.id), task.done || task.id === id]),
      );
      tasks = after;
    }
    expect(standing().required).toBe(0);
  });
});

test.each(unfinished)(
  '$file reads as complete once its tasks are marked, or names the line in doubt',
  ({ file, path }) => {
    const start = parsePlan(path, read(file)).tasks;
    const text = start.reduce((marked, { id, done }) => (done ? marked : markTask(path, marked, id, true)), read(file));
    const plan = parsePlan(path, text);
    if (plan.reading === 'tasks') expect(survey(plan).open).toBe(0);
    else expect(plan.problems.at(-1)).toMatch(/:\d+: .*(?:looks like open work|no list of tasks)/);
  },
);

test.each(taskFiles.filter(({ total }) => total === null))('$file is refused for having no task list', (entry) => {
  expect(() => parsePlan(entry.path, read(entry.file))).toThrow(/:\d+: no task list was recognised/);
});
