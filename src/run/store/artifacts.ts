// The files that agents, checks and scenarios leave in RALPH_ARTIFACTS. They stay where they were written.
import { rmSync } from 'node:fs';
import { join, posix } from 'node:path';
import * as z from 'zod/mini';
import { listEntries, statEntry } from '../../host/entries.js';
import { encodeName } from '../../host/file-names.js';
import { isReadable } from '../../host/files.js';
import { maybeText, number, text } from './fact-schemas.js';

export const ARTIFACT_LIMIT = { files: 50, bytes: 25 * 2 ** 20 };
const MOST_DROPPED_NAMES = 10;

const artifactSchema = z.object({
  /** Its path inside RALPH_ARTIFACTS. */
  name: text,
  /** Who left it. `before` and `after` are the runner's screenshots of the app. */
  source: z.enum(['before', 'after', 'scenario', 'check', 'builder', 'tester', 'reviewer']),
  /** Null for one that was over the limit, and is gone. */
  path: maybeText,
  bytes: number,
});
export type Artifact = z.infer<typeof artifactSchema>;
export const artifactsSchema = z.array(artifactSchema);

/** Plain files only: a link may lead to anything on the machine. */
export function listArtifacts(dir: string, source: Artifact['source'], name = ''): Artifact[] {
  const path = join(dir, name);
  const entry = statEntry(path);
  if (entry?.isFile() && name) return [{ name, source, path, bytes: entry.size }];
  const inside = entry?.isDirectory() && isReadable(path) ? listEntries(path).sort() : [];
  return inside.flatMap((each) => listArtifacts(dir, source, posix.join(name, each)));
}

/** Deletes those that do not fit. Earlier ones have the first claim. */
export function withinLimit(artifacts: Artifact[]): Artifact[] {
  const [kept, dropped]: [Artifact[], Artifact[]] = [[], []];
  let room = ARTIFACT_LIMIT.bytes;
  for (const artifact of artifacts) {
    const { path, bytes } = artifact;
    if (path && bytes <= room && kept.length < ARTIFACT_LIMIT.files) {
      kept.push(artifact);
      room -= bytes;
    } else {
      if (path) rmSync(encodeName(path), { force: true });
      dropped.push({ ...artifact, path: null });
    }
  }
  return [...kept, ...dropped.slice(0, MOST_DROPPED_NAMES)];
}

export const leftBy = (source: Artifact['source'], artifacts: Artifact[] = []): Artifact[] =>
  artifacts.map((artifact) => ({ ...artifact, source }));
