import type { Flags } from '../settings/resolve.js';

/** A parsed command line. */
export interface Invocation {
  args: string[];
  /** The command's own options, in camel case. */
  options: Record<string, string | boolean | undefined>;
  /** Settings that were given as flags. */
  flags: Flags;
  dir: string;
  env: NodeJS.ProcessEnv;
  /** Set when a person decides on an item that the inbox has shown them. */
  version?: string;
}

/** Runs a command and returns its exit code; nothing means 0. */
export type Handler = (invocation: Invocation) => number | void | Promise<number | void>;
