// Remembers which specs the plan was made from, so that a nightly run does not pay to plan them again.
import { createHash } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { unlessMissing } from '../../host/files.js';
import { loopNameOf } from '../../host/home.js';
import { readRecord, writeRecord } from '../../host/records.js';
import { stampOf } from '../../host/stamps.js';
import type { Settings } from '../../settings/table.js';
import { text } from '../store/fact-schemas.js';
import { checkoutPath } from '../store/paths.js';

const recordPath = (dir: string): string => checkoutPath(loopNameOf(dir), 'planned.json');

function fingerprint(dir: string, settings: Settings): string {
  const folder = resolve(dir, settings['specs-dir']);
  const names = unlessMissing(() => readdirSync(folder, { recursive: true, encoding: 'utf8' })) ?? [];
  const hash = createHash('sha256');
  // SpecKit keeps its task file among the specs, and every build changes that.
  for (const name of names.filter((each) => !each.endsWith('tasks.md')).sort()) {
    hash.update(`${name}\0${stampOf(join(folder, name)).stamp}\0`);
  }
  return hash.digest('hex');
}

export function notePlanned(dir: string, settings: Settings): void {
  writeRecord(recordPath(dir), fingerprint(dir, settings));
}

export function specsChangedSincePlan(dir: string, settings: Settings): boolean {
  return readRecord(recordPath(dir), text) !== fingerprint(dir, settings);
}
