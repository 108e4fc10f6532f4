import { findBoxes } from '../markdown/find-tasks.js';
import { markdownFormat } from '../markdown/format.js';
import { tasksFilesIn, type ProjectFiles } from '../project-files.js';
import type { TaskFormat } from '../types.js';

const OPEN_BOX = /^\s*[-*+] \[ \]/m;

const hasOpenBox = (project: ProjectFiles, file: string): boolean => OPEN_BOX.test(project.read(file) ?? '');

/** A change may keep more lists in folders of its own, such as backend/tasks.md. These are the unfinished ones. */
const openListsIn = (project: ProjectFiles, change: string): string[] =>
  tasksFilesIn(project, change).filter((file) => hasOpenBox(project, file));

/** A change's own list, and once that is done, its others. */
function listsOf(project: ProjectFiles, change: string): string[] {
  const [own, others] = [`${change}/tasks.md`, openListsIn(project, change)];
  return others.length === 0 || hasOpenBox(project, own) ? [own].filter(project.exists) : others;
}

const list = markdownFormat({
  name: 'openspec',
  find: (project) =>
    project
      .list('openspec/changes')
      .flatMap((name) => (name === 'archive' ? [] : listsOf(project, `openspec/changes/${name}`))),
  claims: (file) => /(?:^|[\\/])openspec[\\/]changes[\\/].+[\\/]tasks\.md$/.test(file),
  findTasks: findBoxes,
  subtasksFirst: true,
  hasNoOptionalTasks: true,
});

/**
 * The tasks.md of an OpenSpec change. OpenSpec counts every box, so a change can be archived once all are ticked. The
 * setting names the change's other unfinished lists.
 */
export const openspec: TaskFormat = {
  ...list,
  settingOf: (file, project) => openListsIn(project, file.replace(/[\\/]tasks\.md$/, '')).join(', ') || undefined,
  parse(file, text, others) {
    const plan = list.parse(file, text);
    const problem = `${file}:1: this change also has open tasks in ${others}; build those next, with --task-file`;
    return others ? { ...plan, problems: [...plan.problems, problem] } : plan;
  },
};
