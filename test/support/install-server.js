// Jest's global set-up: finds the Temporal CLI as the product does, installing it on first need.
import { ensureServerBinary } from '../../dist/worker/runtime/binary.js';

export default async function installServer() {
  process.env.RALPH_TEMPORAL_BIN = await ensureServerBinary(process.env, console.error);
}
