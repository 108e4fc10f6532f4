// What `init` finds in a folder before it writes anything.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { RalphError } from '../../../loop/errors.js';
import { installedAgents } from '../../../run/agent/choice.js';
import { findTaskFile, type PlanSearch } from '../../../run/plan/task-source.js';
import { findChecks, listSpecs } from '../../../run/plan/project-files.js';
import { specsPointer } from '../../../run/agent/prompt-text.js';
import { BUILT_IN, BUILT_IN_PROMPTS, findNamedPrompt } from '../../../run/agent/prompt-source.js';
import type { Settings } from '../../../settings/table.js';

export interface Stack {
  name: string;
  manifests: string[];
  /** What its tools generate. */
  ignore: string[];
}

export const STACKS: Stack[] = [
  { name: 'Node.js', manifests: ['package.json'], ignore: ['node_modules/'] },
  { name: 'Python', manifests: ['pyproject.toml', 'requirements.txt', 'setup.py'], ignore: ['__pycache__/', '.venv/'] },
  { name: 'Rust', manifests: ['Cargo.toml'], ignore: ['/target/'] },
  { name: 'Go', manifests: ['go.mod'], ignore: [] },
];

export interface Survey {
  stacks: Stack[];
  agents: string[];
  checks: ReturnType<typeof findChecks>;
  taskFile: string | null;
  /** Why the task file cannot be told, where there are several. */
  doubt: string | null;
  hasSpecs: boolean;
  /** Whether there is a place for specs, even an empty one. */
  hasSpecsPlace: boolean;
  /** Where each prompt that replaces a built-in one comes from, by name. */
  ownPrompts: Map<string, string>;
}

function lookForTasks(search: PlanSearch): Pick<Survey, 'taskFile' | 'doubt'> {
  try {
    const file = findTaskFile(search);
    return { taskFile: file && existsSync(join(search.dir, file)) ? file : null, doubt: null };
  } catch (error) {
    if (!(error instanceof RalphError)) throw error;
    return { taskFile: null, doubt: error.message };
  }
}

export function surveyProject(dir: string, settings: Settings, env: NodeJS.ProcessEnv, branch: string | null): Survey {
  const prompts = BUILT_IN_PROMPTS.map(
    (name) => [name, findNamedPrompt(dir, name, settings, env)?.from ?? BUILT_IN] as const,
  );
  return {
    stacks: STACKS.filter(({ manifests }) => manifests.some((name) => existsSync(join(dir, name)))),
    agents: installedAgents(env, dir).map(({ name }) => name),
    checks: findChecks(dir, settings),
    ...lookForTasks({ dir, settings, env, branch }),
    hasSpecs: listSpecs(dir, settings).length > 0,
    hasSpecsPlace: specsPointer(dir, settings) !== null,
    ownPrompts: new Map(prompts.filter(([, from]) => from !== BUILT_IN)),
  };
}
