import type { Person } from '../loop/roles.js';
import type { StartRequest } from '../run/start/request.js';
import type { Flags } from '../settings/resolve.js';
import type { Session } from './cluster/session.js';

/** Where settings come from: a folder's config, flags and variables. */
export interface Place {
  dir: string;
  flags: Flags;
  env: NodeJS.ProcessEnv;
}

/** Who asks, and from where. Every query and action gets it. */
export interface Context {
  person: Person;
  /** It names the cluster, and the keys for other machines. */
  place: Place;
  /**
   * Whether the caller is at `place`, on the machine that answers. Its folder is then the default project, and work
   * runs in its environment. For any other caller, work runs in the environment of the project's last start.
   */
  isAtPlace: boolean;
  /** Gets progress. */
  say: (line: string) => void;
  /** `loop` is the one that the session is for, if that is known. */
  connect: (place: Place, loop?: string) => Promise<Session>;
  /** A terminal starts a retry's run itself, to follow it. By default the run is left to go on alone. */
  startRun?: (request: StartRequest) => Promise<void>;
  /** Is given a way to end a decision's checks, and returns what to call once they are over. */
  onChecks?: (stop: () => void) => () => void;
}
