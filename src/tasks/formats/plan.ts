import { findOpenWork } from '../markdown/doubts.js';
import { findTasks } from '../markdown/find-tasks.js';
import { markdownFormat } from '../markdown/format.js';

/** A Markdown or plain-text plan in any style. It takes every file that no other format claims. */
export const plan = markdownFormat({ name: 'markdown', claims: () => true, findTasks, findOpenWork });
