// A version is a hash of what a person saw when they decided. If it has changed since, the decision is refused.
import type { Git } from '../../host/git/git.js';
import { shortHash } from '../../host/home.js';
import { savedRefOf, type KnownTask } from '../plan/project-tasks.js';
import { fingerprintOf } from '../plan/task-fingerprint.js';
import { listRuns } from '../store/paths.js';
import type { ScheduleRecord } from '../store/schedules.js';

export const versionOf = (...facts: unknown[]): string => shortHash(JSON.stringify(facts), 16);

/** The commit with a task's work that has not landed. */
export async function savedCommitOf(git: Git, loop: string, known: KnownTask): Promise<string | null> {
  const ref = known.task?.done ? null : savedRefOf(loop, known);
  return ref && git.resolve(ref);
}

export function taskVersion({ name, task, attempts, decisions }: KnownTask, keptCommit: string | null): string {
  const { run, seq, commit } = attempts.at(-1) ?? {};
  return versionOf(name.title, task && fingerprintOf(task), task?.done, run, seq, commit, decisions.length, keptCommit);
}

/** A retry of the last run adds a run at once, before any worker has taken it up. */
export const lastRunVersion = (loop: string): string => versionOf(listRuns(loop).at(-1));

export const scheduleVersion = ({ name, last, triggered, usedUntilMs }: ScheduleRecord): string =>
  versionOf(name, last, triggered, usedUntilMs);
