import { RalphError } from '../../../loop/errors.js';
import { assemble, type Draft, noSuchTask } from '../../assemble.js';
import { applyEdits } from '../../edits.js';
import { assignIds } from '../../ids.js';
import { rankOf } from '../../priority.js';
import type { Plan, TaskFormat } from '../../types.js';
import { isPlaceholder } from '../../read-title.js';
import { editsToMark, flagsOf, type Habit, habitOf, stepFlagsOf, valueFor } from './flags.js';
import { keyOf, lineCounter, parseJson, textOf } from './json.js';
import { draftOf, findStories, type Lists, type Story } from './stories.js';

const format = 'prd';

function read(file: string, text: string): Lists & { drafts: Draft[] } {
  const root = parseJson(file, text);
  if (!root || root.children?.length === 0) return { stories: [], bare: [], found: true, drafts: [] };
  const lists = findStories(root);
  const lineAt = lineCounter(text);
  if (!lists.found) {
    throw new RalphError(
      `${file}:${lineAt(root.offset)}: no task list was recognised; put the tasks in an array named "stories", "userStories" or "tasks"`,
    );
  }
  lists.stories.sort((a, b) => a.node.offset - b.node.offset);
  const drafts = lists.stories.map((story) => draftOf(story, lineAt(story.node.offset)));
  const nameless = drafts.find((draft) => draft.title === '' && draft.details !== '');
  if (nameless) throw new RalphError(`${file}:${nameless.line}: this task has no name; give it a "title"`);
  return { ...lists, drafts };
}

function parse(file: string, text: string): Plan {
  const { stories, bare, drafts } = read(file, text);
  if (bare[0]) {
    const problem = `${file}:${lineCounter(text)(bare[0].offset)}: this task cannot hold a status; write it as {"title": "...", "passes": false}`;
    return { format, reading: 'free-form', tasks: [], problems: [problem] };
  }
  if (drafts.every(({ title }) => isPlaceholder(title))) return { format, reading: 'empty', tasks: [], problems: [] };

  const { tasks, problems, statesDependencies } = assemble(file, drafts);
  const ordered = tasks
    .map((task, index) => ({ task, rank: rankOf(textOf(stories[index]?.fields.get('priority'))) ?? Number.MAX_VALUE }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ task, rank }) => ({ ...task, priority: rank }));
  return {
    format,
    reading: 'tasks',
    tasks: ordered,
    problems,
    schedule: statesDependencies ? 'dependencies' : 'sections',
  };
}

function locate(file: string, text: string, id: string): { story: Story; line: number; habit: Habit } {
  const { stories, drafts } = read(file, text);
  const index = assignIds(drafts).indexOf(id);
  const [story, draft] = [stories[index], drafts[index]];
  if (!story || !draft) throw noSuchTask(file, id);
  return { story, line: draft.line, habit: habitOf(stories.map(({ fields }) => fields)) };
}

/** prd.json and its relatives: a JSON list of stories, each with a flag or a status. */
export const prd: TaskFormat = {
  name: format,
  find: (project) => ['feature_list.json'].filter(project.exists),
  claims: (file, text) =>
    /\.json[c5]?(?:\.\w+)?$/i.test(file) || (!/\.(?:md|markdown)$/i.test(file) && /^\s*(?:\[\s*)?\{\s*"/.test(text)),
  parse,
  mark(file, text, id, done) {
    const { story, habit } = locate(file, text, id);
    return applyEdits(text, editsToMark(text, story.node, done, habit));
  },
  add(file, text, tasks) {
    const last = read(file, text).stories.at(-1)?.node;
    if (!last) return text;
    const indent = /\s*$/.exec(text.slice(Math.max(0, last.offset - 200), last.offset))?.[0] ?? '';
    const stories = tasks.map(({ title, details }) => JSON.stringify({ title, description: details, passes: false }));
    const end = last.offset + last.length;
    return applyEdits(text, [{ start: end, end, text: stories.map((story) => `,${indent}${story}`).join('') }]);
  },
  howToMark(file, text, id) {
    const { story, line, habit } = locate(file, text, id);
    const flag = flagsOf(story.fields)[0] ?? habit.flag;
    const property = `"${flag ? keyOf(flag) : 'passes'}": ${valueFor(flag, true, habit)}`;
    const steps = stepFlagsOf(story.fields).length > 0 ? ', and mark each of its steps as done' : '';
    return `Set \`${property}\` in the entry that starts on line ${line} of ${file}${steps}.`;
  },
};
