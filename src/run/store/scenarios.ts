// Each task's scenarios, as its tester wrote them. They outlive runs, and lie in no folder where an agent works.
import { rmSync } from 'node:fs';
import * as z from 'zod/mini';
import { listNames } from '../../host/files.js';
import { shortHash } from '../../host/home.js';
import { readRecord, writeRecord } from '../../host/records.js';
import type { Task } from '../../tasks/types.js';
import { boolean, maybeText, text, texts } from './fact-schemas.js';
import { checkoutPath } from './paths.js';

const scenariosSchema = z.object({
  id: text,
  title: text,
  /** Hashes of what the task asked, and the words that the tester was given for it. */
  asked: texts,
  told: text,
  /** All that the tester wrote, by its path. `names` are the scenarios among it. */
  files: z.array(z.object({ path: text, base64: text })),
  names: texts,
  /** A failure has gone back to the builder. */
  wasSentBack: boolean,
  /** Those that passed on the work that landed, and its commit. */
  kept: texts,
  commit: maybeText,
});
export type Scenarios = z.infer<typeof scenariosSchema>;

export const SCENARIOS_DIR = 'scenarios';

const pathOf = (loop: string, id: string): string => checkoutPath(loop, SCENARIOS_DIR, `${id}.json`);

export const scenariosIdOf = ({ hasOwnId, id, title, section }: Task): string =>
  shortHash(JSON.stringify([hasOwnId && id, title, section]), 16);

export const findScenarios = (loop: string, task: Task | null): Scenarios | null =>
  task && readRecord(pathOf(loop, scenariosIdOf(task)), scenariosSchema);

export const saveScenarios = (loop: string, scenarios: Scenarios): Scenarios =>
  writeRecord(pathOf(loop, scenarios.id), scenarios);

export const forgetScenarios = (loop: string, { id }: Scenarios): void => rmSync(pathOf(loop, id), { force: true });

export function updateScenarios(loop: string, task: Task | null, change: Partial<Scenarios>): void {
  const scenarios = findScenarios(loop, task);
  if (scenarios) saveScenarios(loop, { ...scenarios, ...change });
}

export const listScenarios = (loop: string): Scenarios[] =>
  listNames(checkoutPath(loop, SCENARIOS_DIR))
    .filter((name) => name.endsWith('.json'))
    .flatMap((name) => readRecord(checkoutPath(loop, SCENARIOS_DIR, name), scenariosSchema) ?? []);
