import { findBoxes } from '../markdown/find-tasks.js';
import { markdownFormat } from '../markdown/format.js';
import { tasksFilesIn } from '../project-files.js';

/** The tasks.md of an OpenSpec change. OpenSpec counts every box, so a change can be archived once all are ticked. */
export const openspec = markdownFormat({
  name: 'openspec',
  find: (project) => tasksFilesIn(project, 'openspec/changes').filter((file) => !file.includes('/archive/')),
  claims: (file) => /(?:^|[\\/])openspec[\\/]changes[\\/].+[\\/]tasks\.md$/.test(file),
  findTasks: findBoxes,
  subtasksFirst: true,
});
