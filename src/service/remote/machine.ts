import { RalphError } from '../../loop/errors.js';
import type { Role } from '../../loop/roles.js';

export interface Machine {
  /** Its home's name, or the address of a cluster that is `unreachable`. */
  name: string;
  isThis: boolean;
  state: 'on' | 'off' | 'no-key' | 'unreachable' | 'failed';
  /** What the caller may do there. */
  role: Role | null;
  /** Why it is not `on`, and the remedy. */
  problem: string | null;
}

/** A machine that could not be asked. */
export class MachineAway extends RalphError {
  constructor(
    readonly state: 'off' | 'no-key' | 'unreachable',
    message: string,
  ) {
    super(message);
  }
}

export const needsKey = (host: string): string =>
  `That needs a key for that machine. Add to RALPH_KEY what \`ralph-client access add\` or \`runtime key\` prints on ${host}.`;
