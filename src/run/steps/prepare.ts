import { writeFileSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { sizeOf } from '../../host/files.js';
import { once } from '../../host/records.js';
import type { Opening } from '../../loop/state.js';
import { inRunsTurn } from '../landing/turn.js';
import { PHASE_RULES } from '../phases/registry.js';
import { logFileOf } from '../plan/project-files.js';
import { iterationsUsed } from '../store/budget.js';
import { texts } from '../store/fact-schemas.js';
import { contextOf, writePhaseState } from '../store/phase-state.js';
import type { Run } from '../store/run.js';
import { openLocation } from '../workspace/location.js';
import { inputsOf } from './loop-inputs.js';

const INTRO_CHARS = 900;

/** Takes the checkout, reads it and runs the baseline. */
export function prepare(run: Run): Promise<Omit<Opening, 'indexed'>> {
  return inRunsTurn(run, async () => {
    const location = await openLocation(run);
    const intro = await once(run.path(`${run.phase}.intro.json`), texts, async () => {
      truncateLog(run);
      const rules = PHASE_RULES[run.phase];
      const found = rules.read(run, location);
      const opened = await rules.open?.({ run, location, state: found });
      writePhaseState(run.ref, opened?.state ?? found);
      return (opened?.intro ?? []).map((line) => run.safe(line, INTRO_CHARS));
    });
    const { dir, startedAtMs } = run.record;
    const project = run.safe(basename(dir), 80);
    return { project, startedAtMs, intro, iterations: iterationsUsed(run), ...inputsOf(contextOf(run)) };
  });
}

function truncateLog(run: Run): void {
  const settings = run.settings();
  const file = logFileOf(settings);
  if (!file || !settings['log-truncate'] || run.phase !== run.record.phases[0]) return;
  const path = resolve(run.record.dir, file);
  if (sizeOf(path) > 0) writeFileSync(path, '');
}
