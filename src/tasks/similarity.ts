import type { Task } from './types.js';

// Words that any task may have, and that an agent swaps freely when it rewords one.
const FILLER = new Set(
  (
    'the an to of for in on with and or is it that as at by from new add added create created implement implemented ' +
    'build built make made write wrote written set up setup update updated fix fixed support done'
  ).split(' '),
);
const THRESHOLD = 0.55;
const SAME_ID_BONUS = 0.3;
const SAME_DETAILS_BONUS = 0.4;
// A word that more titles share picks out none of them, and following it would take quadratic time.
const MAX_SHARERS = 20;

/** Pairs that may be one task reworded, likeliest first. `plan` tells which words are too common to mean much. */
export function similarPairs(olds: Task[], news: Task[], plan: Task[]): [Task, Task][] {
  if (olds.length === 0 || news.length === 0) return [];
  const words = new Map([...plan, ...news].map((task) => [task, wordsOf(task.title)]));
  const of = (task: Task): Set<string> => words.get(task) ?? new Set();
  const uses = indexBy(plan, (task) => of(task));
  const weigh = (some: Iterable<string>): number =>
    [...some].reduce((sum, word) => sum + 1 / (uses.get(word)?.length ?? 1), 0);
  const clues = (task: Task): string[] => [...of(task), `id ${task.id}`, `details ${task.details}`];
  const sharers = indexBy(news, clues);

  const score = (from: Task, to: Task): number => {
    const shared = weigh([...of(from)].filter((word) => of(to).has(word)));
    const overlap = shared === 0 ? 0 : (2 * shared) / (weigh(of(from)) + weigh(of(to)));
    const sameId = from.hasOwnId && to.hasOwnId && from.id === to.id;
    const sameDetails = from.details.length > 15 && from.details === to.details;
    const keepsEveryWord = of(from).size > 1 && [...of(from)].every((word) => of(to).has(word));
    const base = keepsEveryWord || isAnnotated(from.title, to.title) ? THRESHOLD + overlap / 2 : overlap;
    return base + (sameId ? SAME_ID_BONUS : 0) + (sameDetails ? SAME_DETAILS_BONUS : 0);
  };
  return olds
    .flatMap((from) => {
      const lists = clues(from).map((clue) => sharers.get(clue) ?? []);
      const candidates = new Set(lists.filter((list) => list.length <= MAX_SHARERS).flat());
      return [...candidates].map((to) => ({ from, to, score: score(from, to) }));
    })
    .filter((pair) => pair.score >= THRESHOLD)
    .sort((a, b) => b.score - a.score)
    .map(({ from, to }) => [from, to]);
}

/** Whether one title is the other with a note after it. */
function isAnnotated(a: string, b: string): boolean {
  const [short, long] = a.length < b.length ? [a, b] : [b, a];
  return long.startsWith(short) && /^(?:[:;,.] | [^\p{L}\p{N}])/u.test(long.slice(short.length, short.length + 3));
}

function wordsOf(title: string): Set<string> {
  const text = title.slice(0, 400).toLowerCase().normalize('NFKD').replace(/\p{M}/gu, '');
  // Chinese and Japanese have no spaces, so each character stands for a word.
  const words = text.match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|(?:(?!\p{sc=Han})[\p{L}\p{N}])+/gu) ?? [];
  const telling = words.filter((word, index) => !FILLER.has(word) && !(word === 'a' && index < words.length - 2));
  return new Set((telling.length > 0 ? telling : words).map(stemOf));
}

function stemOf(word: string): string {
  return /\d/.test(word) ? word : word.replace(/(?<=...)(?:ing|ed|es|e|s)$/, '').slice(0, 6);
}

function indexBy(tasks: Task[], keysOf: (task: Task) => Iterable<string>): Map<string, Task[]> {
  const index = new Map<string, Task[]>();
  for (const task of tasks) {
    for (const key of keysOf(task)) {
      const list = index.get(key);
      if (list) list.push(task);
      else index.set(key, [task]);
    }
  }
  return index;
}
