// Finds the Temporal CLI as the product does, installing it on first need, and makes room for what test files share.
import { mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ensureServerBinary } from '../../dist/runtime/binary.js';

export default async function setUp() {
  process.env.RALPH_TEMPORAL_BIN = await ensureServerBinary(process.env, console.error);
  process.env.SHARED_BY_TESTS = realpathSync(mkdtempSync(join(tmpdir(), 'ralph-shared-')));
}
