import type { Diff } from '../../service/queries/diff.js';
import type { Style } from '../terminal.js';
import type { Line } from './status-text.js';

const STYLES: Record<string, Style> = { '+': 'green', '-': 'red', '@': 'cyan', d: 'bold' };

export function diffLines({ changes, isCut }: Diff): Line[] {
  const lines = changes.flatMap(({ commit, subject, patch }): Line[] => [
    [`${commit.slice(0, 7)} ${subject}`, 'yellow'],
    ...patch
      .split('\n')
      .slice(0, -1)
      .map((line): Line => [line, STYLES[line.charAt(0)]]),
  ]);
  return isCut
    ? [
        ...lines,
        [
          'The diff is larger than the limit of 5 MB, and ends here. `git show` on its machine has all of it.',
          'yellow',
        ],
      ]
    : lines;
}
