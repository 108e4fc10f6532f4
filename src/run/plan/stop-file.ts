import { rmSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { readSlice } from '../../host/files.js';
import type { Ending } from '../../loop/outcomes.js';
import type { Settings } from '../../settings/table.js';
import type { Run } from '../store/run.js';

export const stopFilesOf = (settings: Settings): string[] =>
  settings['stop-file'] ? [settings['stop-file']] : ['STOP', 'ralph/STOP'];

/** The STOP files that exist in any of `dirs`, as absolute paths. */
export function findStopFiles(settings: Settings, dirs: string[]): string[] {
  const paths = [...new Set(dirs)].flatMap((dir) => stopFilesOf(settings).map((name) => resolve(dir, name)));
  return paths.filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
}

/** The ending that a STOP file asks for, in the checkout or in `dir`, where the agent works. */
export function stopFileEnding(run: Run, dir: string): Ending | null {
  const [path] = findStopFiles(run.settings(), [run.record.dir, dir]);
  if (!path) return null;
  const text = run.safe(readSlice(path, 0, 8192), 500);
  const escalation = /^\W*ESCALATE\b\W*(.*)/i.exec(text);
  if (escalation) return { outcome: 'needs-human', reason: `The STOP file asks for a person: ${escalation[1]}` };
  return { outcome: 'stopped', reason: text ? `Stopped by the STOP file: ${text}` : 'Stopped by the STOP file.' };
}

/** An obeyed STOP file has done its job, and its text is in the run's reason. */
export function removeStopFiles(run: Run, dir: string): void {
  for (const path of findStopFiles(run.settings(), [run.record.dir, dir])) rmSync(path);
}
