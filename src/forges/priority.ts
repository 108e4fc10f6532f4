const URGENCY = [/critical|urgent/, /high/, /medium|normal/, /low/];
/** An issue with no priority comes after medium and before low. */
const NO_PRIORITY = 2.5;

/** For a tracker with no field for it: from labels such as `p1`, `priority: 2` and `priority/high`. */
export function priorityOf(labels: string[]): number {
  const ranks = labels.flatMap((label) => {
    const digit = /^(?:p|priority\W*p?)(\d)$/.exec(label)?.[1];
    const word = /priority|^critical$|^urgent$/.test(label) ? URGENCY.findIndex((words) => words.test(label)) : -1;
    return digit ? Number(digit) : word >= 0 ? word : [];
  });
  return ranks.length > 0 ? Math.min(...ranks) : NO_PRIORITY;
}
