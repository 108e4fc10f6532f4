// Chooses a request's name. Its loop and its branch get the same name, so neither may exist yet.
import { slug } from '../../host/home.js';

const MOST_WORDS = 4;
const FILLERS = new Set('a an the to of for in on at and or that with please it is so from into by'.split(' '));

/**
 * The first words of the title. A single word could be a branch, a task or a project of tomorrow, and a name that
 * begins with the project's is that of one of its other loops.
 */
export function nameFor(title: string, project: string, isTaken: (name: string) => boolean): string {
  const words = (
    title
      .normalize('NFKD')
      .replace(/\p{M}|['’]/gu, '')
      .match(/[a-z\d]+/gi) ?? []
  ).filter((word) => !FILLERS.has(word.toLowerCase()));
  const plain = words.length > 0 ? slug(words.slice(0, MOST_WORDS).join(' ')).replace(/-$/, '') : '';
  const isClear = plain.includes('-') && !`${plain}-`.startsWith(`${project}-`) && !/^(issue|pr)-/.test(plain);
  const stem = isClear ? plain : `request-${plain || 1}`;
  for (let number = 1; ; number++) {
    const name = number === 1 ? stem : `${plain ? stem : 'request'}-${number}`;
    if (!isTaken(name)) return name;
  }
}
