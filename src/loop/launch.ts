import type { Phase, RunRef } from './facts.js';

/** Asks a worker for a new run: by the name of one of its schedules, or by a request sealed with its key. */
export interface Launch {
  loop: string;
  schedule?: string;
  sealed?: string;
}

export interface NewRun {
  ref: RunRef;
  phases: Phase[];
}

export type Launched = (NewRun & { intro: string[] }) | { skipped: string };
