// The order in which lanes take the ready tasks.
import { dependantsOf } from '../../tasks/graph.js';
import { rankOf } from '../../tasks/priority.js';
import type { Task } from '../../tasks/types.js';

const FILE_NAME =
  /(?<![\w/.:-])(?:[\w.-]+\/)*[\w-]+\.(?:[cm]?[jt]sx?|py|go|rs|rb|java|kt|swift|c|cc|cpp|h|cs|php|sh|vue|svelte|css|html|sql|txt)\b/g;
/** They name a platform, not a file. */
const PRODUCT = /^(node|next|nuxt|vue|three|d3|chart|express|react)\.js$/i;
const READ_CHARS = 4000;

function filesNamedBy({ title, details }: Task): string[] {
  return (`${title}\n${details.slice(0, READ_CHARS)}`.match(FILE_NAME) ?? []).filter((name) => !PRODUCT.test(name));
}

/** By task id, how many tasks the longest chain that waits for it has. */
function chainLengths(open: Task[]): Map<string, number> {
  const [dependants, lengths] = [dependantsOf(open), new Map<string, number>()];
  const unsolved = new Map(open.map(({ id }) => [id, dependants.get(id)?.length ?? 0]));
  const byId = new Map(open.map((task) => [task.id, task]));
  // An array's iterator also visits what is pushed on the way. A task in a cycle is never reached.
  const solved = open.filter(({ id }) => unsolved.get(id) === 0);
  for (const { id, dependsOn } of solved) {
    for (const before of dependsOn.flatMap((each) => byId.get(each) ?? [])) {
      lengths.set(before.id, Math.max(lengths.get(before.id) ?? 0, (lengths.get(id) ?? 0) + 1));
      unsolved.set(before.id, (unsolved.get(before.id) ?? 0) - 1);
      if (unsolved.get(before.id) === 0) solved.push(before);
    }
  }
  return lengths;
}

/**
 * The longest chain of dependants goes first, within a priority. Of tasks that name the same file only the first is
 * offered, and it stays the first until it has landed.
 */
export function orderForLanes(all: Task[], ready: Task[], isBegun: (task: Task) => boolean): Task[] {
  const lengths = chainLengths(all.filter(({ done }) => !done));
  const taken = new Set<string>();
  const apart = ready.filter((task) => {
    const files = filesNamedBy(task);
    if (files.some((name) => taken.has(name))) return false;
    for (const name of files) taken.add(name);
    return true;
  });
  const rank = ({ priority, section }: Task): number =>
    priority ?? (/priority|^p\d\b/i.test(section) ? (rankOf(section) ?? 0) : 0);
  const chain = ({ id }: Task): number => lengths.get(id) ?? 0;
  return apart.sort((a, b) => Number(isBegun(b)) - Number(isBegun(a)) || rank(a) - rank(b) || chain(b) - chain(a));
}
