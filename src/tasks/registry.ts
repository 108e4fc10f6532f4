import { RalphError } from '../loop/errors.js';
import { plan } from './formats/plan.js';
import { prd } from './formats/prd/index.js';
import { speckit } from './formats/speckit.js';
import type { Plan, TaskFormat } from './types.js';

/** The first format that claims a file reads it. */
const FORMATS: TaskFormat[] = [prd, speckit, plan];

const MAX_MEGABYTES = 16;
export const MAX_TASK_FILE_BYTES = MAX_MEGABYTES * 1024 * 1024;

/** Throws a RalphError naming file and line when the text is unreadable, of no known shape or too large. */
export function parsePlan(file: string, text: string): Plan {
  return formatOf(file, text).parse(file, text);
}

/** The text with one task marked done or open, and no other byte changed. */
export function markTask(file: string, text: string, id: string, done: boolean): string {
  return formatOf(file, text).mark(file, text, id, done);
}

/** One sentence that tells an agent how to mark the task done. */
export function howToMark(file: string, text: string, id: string): string {
  return formatOf(file, text).howToMark(file, text, id);
}

function formatOf(file: string, text: string): TaskFormat {
  if (text.length > MAX_TASK_FILE_BYTES || Buffer.byteLength(text) > MAX_TASK_FILE_BYTES) {
    throw new RalphError(
      `${file}:1: a task file may be at most ${MAX_MEGABYTES} MB; move finished work to another file`,
    );
  }
  if (text.includes('\0'))
    throw new RalphError(`${file}:1: this is not UTF-8 text (it may be UTF-16); save it as UTF-8`);
  if (/\.(?:ya?ml|toml)$/i.test(file)) {
    throw new RalphError(`${file}:1: YAML and TOML task files are not supported; use Markdown or JSON`);
  }
  const conflict = /^<{7} /m.exec(text);
  if (
    conflict &&
    /^>{7} /m.test(text) &&
    !/```\w*\s{1,2}$/.test(text.slice(Math.max(0, conflict.index - 20), conflict.index))
  ) {
    const line = text.slice(0, conflict.index).split('\n').length;
    throw new RalphError(`${file}:${line}: the file has an unresolved merge conflict; resolve it first`);
  }
  return FORMATS.find((format) => format.claims(file, text)) ?? plan;
}
