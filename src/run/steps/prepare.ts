import { writeFileSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { sizeOf } from '../../host/files.js';
import { once } from '../../host/records.js';
import { commandLabel, listSome } from '../../loop/format.js';
import type { Opening } from '../../loop/state.js';
import { failingChecks } from '../modes/build/board.js';
import { MODES } from '../modes/registry.js';
import { openSite } from '../place/site.js';
import { logFileOf } from '../project.js';
import type { Run } from '../run.js';
import { writeMemory } from '../store/memory.js';
import { inTurn, sceneOf, situationOf } from './scene.js';

/** Takes the checkout, reads it and runs the baseline. */
export function prepare(run: Run): Promise<Omit<Opening, 'indexed'>> {
  return inTurn(run.ref, async () => {
    const site = await openSite(run);
    const intro = await once(run.path(`${run.phase}.intro.json`), async () => {
      truncateLog(run);
      const mode = MODES[run.phase];
      const found = mode.read(run, site);
      const memory = writeMemory(run.ref, (await mode.open?.({ run, site, memory: found })) ?? found);
      const failing = listSome(failingChecks(memory).map((command) => `\`${commandLabel(command)}\``));
      if (!failing || run.halted) return [];
      const said = memory.failures.split('\n').findLast((line) => line.trim() !== '' && !line.startsWith('`'));
      return [
        `Failing before any work: ${failing}. The loop cannot end complete until that passes.`,
        ...(said ? [`Its last line: ${said}`] : []),
      ].map((line) => run.safe(line));
    });
    const { dir, startedAtMs } = run.record;
    const project = run.safe(basename(dir), 80);
    return { project, startedAtMs, intro, iterations: run.iterationsUsed(), ...situationOf(sceneOf(run)) };
  });
}

function truncateLog(run: Run): void {
  const settings = run.settings();
  const file = logFileOf(settings);
  if (!file || !settings['log-truncate'] || run.phase !== run.record.phases[0]) return;
  const path = resolve(run.record.dir, file);
  if (sizeOf(path) > 0) writeFileSync(path, '');
}
