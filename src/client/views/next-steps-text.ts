import { oneLine } from '../../loop/format.js';
import type { NextStep } from '../../run/report/next-steps.js';
import type { Line } from './status-text.js';

const MOST_STEPS = 5;

export function nextStepLines(steps: NextStep[]): Line[] {
  const more = steps.length - MOST_STEPS;
  return [
    ...steps
      .slice(0, MOST_STEPS)
      .flatMap(({ heading, command }): Line[] => [[`  ${oneLine(heading)}`], [`    $ ${command}`, 'bold']]),
    ...(more > 0 ? [[`  and ${more} more, which \`ralph-client inbox\` lists.`] as Line] : []),
  ];
}
