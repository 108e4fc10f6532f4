// Work that no task of the plan describes.
import type { TaskRef } from '../../loop/facts.js';

export const REPAIR: TaskRef = { key: 'repair', title: 'Make the failing checks pass' };
export const AUDIT: TaskRef = { key: 'audit', title: 'Compare the specs with the code' };
/** A free prompt, or a plan with no list of tasks. */
export const FREE_KEY = 'free';

/** A task is known across runs by so much of its title. */
export const TITLE_CHARS = 120;
