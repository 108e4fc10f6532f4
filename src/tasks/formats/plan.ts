import { findDroppedSections, findOpenWork } from '../markdown/doubts.js';
import { findTasks } from '../markdown/find-tasks.js';
import { markdownFormat } from '../markdown/format.js';
import type { ProjectFiles } from '../project-files.js';

const DATED = /^\d{4}-?\d\d-?\d\d.*\.md$/;

/** Newest first. The design that a plan was written from often lies beside it. */
function datedPlans(project: ProjectFiles, folder: string): string[] {
  const names = project.list(folder).filter((name) => DATED.test(name) && !name.endsWith('-design.md'));
  return names.reverse().map((name) => `${folder}/${name}`);
}

/** A Markdown or plain-text plan in any style. It takes every file that no other format claims. */
export const plan = markdownFormat({
  name: 'markdown',
  find: (project) => [
    ...['docs/superpowers/plans', 'docs/plans'].flatMap((folder) => datedPlans(project, folder)),
    ...project.list('.').filter((name) => /^todo\.md$/i.test(name)),
  ],
  claims: () => true,
  findTasks,
  findOpenWork,
  findDroppedSections,
});
