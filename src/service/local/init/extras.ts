// The optional files of `init`, which are copies of files in this package.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '../../../host/install.js';
import { UsageError } from '../../../loop/errors.js';
import { BUILT_IN_PROMPTS, PROJECT_PROMPTS_DIR } from '../../../run/agent/prompt-source.js';
import type { Settings } from '../../../settings/table.js';
import type { Survey } from './survey.js';

export type NewFile = [path: string, text: string];

/** Agents do not agree on one folder for skills. */
const SKILL_HOMES = ['.agents', '.claude'];

const packaged = (path: string): string => readFileSync(packagePath(path), 'utf8');

export function skillFiles(name: 'write-spec' | 'hand-over'): NewFile[] {
  const path = `skills/${name}/SKILL.md`;
  return SKILL_HOMES.map((home) => [join(home, path), packaged(`assets/${path}`)]);
}

/** A copy would win over a prompt that the project has already, so those are left out. */
export function promptFiles({ ownPrompts }: Survey, settings: Settings): NewFile[] {
  const folder = settings['prompts-dir'] ?? PROJECT_PROMPTS_DIR;
  if (/^[~$/]/.test(folder)) {
    throw new UsageError(`--prompts copies into the project, but prompts-dir is ${folder}. Set it to a relative path.`);
  }
  const names = BUILT_IN_PROMPTS.filter((name) => !ownPrompts.has(name));
  return names.map((name) => [join(folder, `${name}.md`), packaged(`prompts/${name}.md`)]);
}
