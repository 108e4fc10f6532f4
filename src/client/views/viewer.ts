import type { Snapshot } from '../../service/cluster/snapshot.js';
import { say } from '../terminal.js';
import { Journal } from './journal.js';
import type { Line } from './status-text.js';

/** What a key in the live view asks for. `interrupt` is Ctrl+C. */
export type KeyRequest = 'pause' | 'resume' | 'stop' | 'detach' | 'interrupt';

export interface Viewer {
  update(snapshot: Snapshot): void;
  /** Says something that stays on the screen. */
  tell(...lines: Line[]): void;
  /** Gives the terminal up, to a question, an agent's own UI or the shell. The next update takes it back. */
  release(): void;
}

/** One line for each thing that happens, for a pipe or a log. */
export function lineViewer(): Viewer {
  const journal = new Journal(true);
  const tell = (...lines: Line[]): void => lines.forEach((line) => say(...line));
  return { update: (snapshot) => tell(...journal.news(snapshot)), tell, release() {} };
}
