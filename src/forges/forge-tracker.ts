import { issueNumberOf } from './issue-ids.js';

/** What the forges' own trackers share. Their issues are only open or closed, and a request links itself by naming one. */
export abstract class ForgeTracker {
  idOf(typed: string): string {
    return issueNumberOf(typed);
  }

  claim(): Promise<void> {
    return Promise.resolve();
  }

  link(): Promise<void> {
    return Promise.resolve();
  }

  referenceTo(id: string): string {
    return `#${id}`;
  }
}
