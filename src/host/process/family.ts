import type { ProcessInfo } from './types.js';

/** `roots`, and all of `processes` that descend from one or are in a group that one leads. */
export function withDescendants<T extends ProcessInfo>(roots: T[], processes: T[]): T[] {
  const family = new Map(roots.map((info) => [info.pid, info]));
  for (let size = 0; size < family.size;) {
    size = family.size;
    for (const info of processes) {
      const elder = family.get(info.parent) ?? family.get(info.group);
      // On Windows an orphan still names its parent's pid, which a younger process may have by now.
      if (elder && elder.startedAt <= info.startedAt) family.set(info.pid, info);
    }
  }
  return [...family.values()];
}
