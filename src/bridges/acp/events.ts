import type { BridgeEvent } from '../../agents/acp.js';

export function emit(event: BridgeEvent): void {
  process.stdout.write(`${JSON.stringify(event)}\n`);
}
