// Files that travel beside a commit: the plan, logs, scenarios and artifacts.
import { readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import * as z from 'zod/mini';
import { isRegularFile, makeFolderFor, statEntry } from '../../host/entries.js';
import { encodeName } from '../../host/file-names.js';
import { isInFolder } from '../../host/paths.js';
import { RalphError } from '../../loop/errors.js';
import { stopFilesOf } from '../plan/stop-file.js';
import { listArtifacts } from '../store/artifacts.js';
import { boolean, text } from '../store/fact-schemas.js';
import type { PhaseContext } from '../store/phase-state.js';
import type { WorkDir } from '../workspace/work-dir.js';

export const filesSchema = z.array(z.object({ path: text, base64: text, isExecutable: boolean }));
export type CarriedFile = z.infer<typeof filesSchema>[number];

/** The plain files at or below `path`. */
export const filesAt = (path: string): string[] =>
  isRegularFile(path) ? [path] : listArtifacts(path, 'check').flatMap((each) => each.path ?? []);

export const carryFile = (path: string): CarriedFile => ({
  path,
  base64: readFileSync(encodeName(path), 'base64'),
  isExecutable: ((statEntry(path)?.mode ?? 0) & 0o100) !== 0,
});

export const carryFiles = (places: string[]): CarriedFile[] => places.flatMap(filesAt).map(carryFile);

/** The other machine is trusted to run commands, and still gets no say over files outside `folder`. */
export function putFiles(files: CarriedFile[], folder: string): void {
  for (const { path, base64, isExecutable } of files) {
    if (!isInFolder(resolve(path), folder)) throw new RalphError(`Refused: ${path} is outside ${folder}.`);
    makeFolderFor(path);
    writeFileSync(encodeName(path), base64, { encoding: 'base64', mode: isExecutable ? 0o755 : 0o644 });
  }
}

/** The places in a worktree that a commit of the work leaves out, and that the runner reads after a call. */
export function managedPlacesIn({ run, state }: PhaseContext, { dir, root }: WorkDir): string[] {
  return [state.taskFile, state.progressFile, ...stopFilesOf(run.settings())]
    .flatMap((name) => (name ? resolve(dir, name) : []))
    .filter((path) => isInFolder(path, root));
}
