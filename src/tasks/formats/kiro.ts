import { findBoxes } from '../markdown/find-tasks.js';
import { markdownFormat } from '../markdown/format.js';
import { tasksFilesIn } from '../project-files.js';

/** Kiro's tasks.md. The subtasks are the work, in their order, and `[ ]*` is optional. */
export const kiro = markdownFormat({
  name: 'kiro',
  find: (project) => tasksFilesIn(project, '.kiro/specs'),
  claims: (file) => /(?:^|[\\/])\.kiro[\\/]specs[\\/].+[\\/]tasks\.md$/.test(file),
  findTasks: findBoxes,
  schedule: 'parallel-marks',
  subtasksFirst: true,
});
