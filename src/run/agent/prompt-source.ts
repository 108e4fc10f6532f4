// Finds the text that a phase's prompt starts from. Files are read again for every iteration.
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { listNames, readUserText, withoutBom } from '../../host/files.js';
import { packagePath } from '../../host/install.js';
import { UsageError } from '../../loop/errors.js';
import type { PromptSettings } from '../../settings/config-file.js';
import { splitFrontMatter } from '../../settings/front-matter.js';
import type { Settings } from '../../settings/table.js';
import type { Run } from '../store/run.js';

export const MAX_PROMPT_BYTES = 2 * 2 ** 20;
export const BUILT_IN_PROMPTS = ['specs', 'plan', 'build', 'review', 'audit', 'acceptance'];
export const PROJECT_PROMPTS_DIR = '.ralph/prompts';
export const BUILT_IN = 'built in';

export interface PromptSource {
  /** Where it came from, for a person to read. */
  from: string;
  body: string;
  settings: PromptSettings;
}

/** The older tools' prompt files. The files in one row are joined, and the first must exist. */
const PROJECT_FILES = new Map([
  ['specs', [['PROMPT_specs_interview.md']]],
  ['plan', [['PROMPT_plan.md']]],
  ['build', [['PROMPT_build.md'], ['ralph-prompt.md'], ['ralph/KERNEL.md', 'ralph/PROJECT.md']]],
]);

function fromText(from: string, text: string): PromptSource {
  const source = { from, ...splitFrontMatter(from, withoutBom(text).replace(/\r\n?/g, '\n')) };
  if (source.body.trim() === '') throw new UsageError(`The prompt from ${from} is empty.`);
  return source;
}

function fromFiles(dir: string, paths: string[], from = paths.join(' + ')): PromptSource | null {
  const texts = paths.map((path) => readUserText(resolve(dir, path), MAX_PROMPT_BYTES));
  return texts[0] === null ? null : fromText(from, texts.map((text) => withoutBom(text ?? '')).join('\n\n'));
}

function builtIn(name: string): PromptSource | null {
  return BUILT_IN_PROMPTS.includes(name) ? fromFiles(packagePath('prompts'), [`${name}.md`], BUILT_IN) : null;
}

function promptDirs(settings: Settings, env: NodeJS.ProcessEnv): { first: string[]; last: string[] } {
  const home = env.HOME || homedir();
  const given = settings['prompts-dir']?.replace(/^(~|\$HOME)(?=\/|$)/, () => home);
  return given ? { first: [given], last: [] } : { first: [PROJECT_PROMPTS_DIR], last: [join(home, '.ralph')] };
}

/** The prompts folder, then the project's own prompt files, the user's folder and the built-in prompts. */
export function findNamedPrompt(
  dir: string,
  name: string,
  settings: Settings,
  env: NodeJS.ProcessEnv,
): PromptSource | null {
  const { first, last } = promptDirs(settings, env);
  const inDirs = (dirs: string[]): string[][] => dirs.map((folder) => [join(folder, `${name}.md`)]);
  for (const paths of [...inDirs(first), ...(PROJECT_FILES.get(name) ?? []), ...inDirs(last)]) {
    const source = fromFiles(dir, paths);
    if (source) return source;
  }
  return builtIn(name);
}

/** A copy that was made for editing, and not edited, is still the built-in prompt. */
export function hasOwnPrompt(dir: string, name: string, settings: Settings, env: NodeJS.ProcessEnv): boolean {
  return findNamedPrompt(dir, name, settings, env)?.body !== builtIn(name)?.body;
}

export function listNamedPrompts(dir: string, settings: Settings, env: NodeJS.ProcessEnv): string[] {
  const { first, last } = promptDirs(settings, env);
  const files = [...first, ...last].flatMap((folder) => listNames(resolve(dir, folder)));
  return files.flatMap((file) => /^(.+)\.md$/.exec(file)?.[1] ?? []);
}

export function promptSourceOf(run: Run, name = run.promptName): PromptSource {
  const { dir, stdin } = run.record;
  const settings = run.settings();
  const file = settings['prompt-file'];
  // A prompt that was given outright is for the last phase: the build, when there are several.
  if (run.isLastPhase && name === run.promptName) {
    if (settings.prompt) return fromText('--prompt', settings.prompt);
    if (stdin !== null) return fromText('stdin', stdin);
    const given = file && fromFiles(dir, [file]);
    if (given) return given;
    if (file) throw new UsageError(`The prompt file ${file} does not exist.`);
  }
  const named = findNamedPrompt(dir, name, settings, run.env);
  if (!named) throw new UsageError(`The prompt "${name}" no longer exists.`);
  return named;
}
