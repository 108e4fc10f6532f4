import { serveMcp } from '../../mcp/server.js';
import { contextOf } from '../context.js';
import type { Invocation } from '../invocation.js';

/** Its output is the protocol, so progress goes to stderr and a signal ends it as it would any process. */
export const mcp = (invocation: Invocation): Promise<void> =>
  serveMcp({ ...contextOf(invocation), onChecks: undefined });
