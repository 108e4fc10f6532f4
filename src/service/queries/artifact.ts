import { readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { statEntry } from '../../host/entries.js';
import { encodeName } from '../../host/file-names.js';
import { isInFolder, relativePath } from '../../host/paths.js';
import { RalphError, Refused } from '../../loop/errors.js';
import { pictureTypeOf } from '../../run/report/artifact-kinds.js';
import { ARTIFACT_LIMIT } from '../../run/store/artifacts.js';
import { listIterations } from '../../run/store/iterations.js';
import { checkoutPath, listRuns, runPath } from '../../run/store/paths.js';
import { loadRun } from '../../run/store/run-record.js';
import { makeRedactor } from '../../run/store/redact.js';
import type { ProjectInput } from '../catalogue.js';
import type { Context } from '../context.js';

const refusal = (): Refused => new Refused('Refused: that is not one of the files that are kept with an attempt.');

/** `path` must be one that an attempt has on record. Its bytes come as Base64, and `type` is set only for a picture. */
export function artifact(
  _context: Context,
  { loop, path }: ProjectInput<'artifact'>,
): { type: string | null; base64: string } {
  const ref = listRuns(loop).find((each) => isInFolder(path, runPath(each)));
  const kept = ref ? listIterations(ref).flatMap(({ record }) => record?.artifacts ?? []) : [];
  if (!ref || !kept.some((each) => each.path === path)) throw refusal();
  const entry = statEntry(path);
  if (!entry) throw new RalphError('That file is gone.');
  // Whoever wrote it may since have put a link in its place, or in that of a folder above it.
  const direct = join(realpathSync.native(checkoutPath(loop)), relativePath(checkoutPath(loop), path));
  const isDirect =
    entry.isFile() && realpathSync.native(encodeName(path), 'buffer').equals(Buffer.from(encodeName(direct)));
  if (!isDirect || entry.size > ARTIFACT_LIMIT.bytes) throw refusal();

  const [type, bytes] = [pictureTypeOf(path), readFileSync(encodeName(path))];
  if (type) return { type, base64: bytes.toString('base64') };
  const { resolved, env } = loadRun(ref);
  // Latin-1 keeps every other byte as it is.
  const redacted = makeRedactor(resolved.settings, env)(bytes.toString('latin1'));
  return { type, base64: Buffer.from(redacted, 'latin1').toString('base64') };
}
