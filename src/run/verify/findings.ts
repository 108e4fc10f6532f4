import type { Artifact } from '../store/artifacts.js';
import type { Objection } from './objection.js';

/** What trying the product adds to a verdict. */
export interface Findings {
  objection: Objection | null;
  flags: string[];
  notes: string[];
  /** Sentences for people. */
  shown: string[];
  artifacts: Artifact[];
  halted: boolean;
}

export const NO_FINDINGS: Findings = { objection: null, flags: [], notes: [], shown: [], artifacts: [], halted: false };
