import type { LogEvent } from '../../run/report/log.js';
import { verdictWord } from '../../loop/task-words.js';
import { VERDICT_STYLES, type Line } from './status-text.js';

const SAID = {
  text: ['', undefined],
  tool: ['> ', 'cyan'],
  notice: ['! ', 'yellow'],
  stderr: ['stderr: ', 'dim'],
} as const;

const indented = (text: string, lead = ''): string[] =>
  text
    .trimEnd()
    .split('\n')
    .map((line, index) => `  ${index === 0 ? lead : ' '.repeat(lead.length)}${line}`);

function linesOf(event: LogEvent): Line[] {
  switch (event.type) {
    case 'start':
      return [[`${event.phase === 'build' ? '' : `[${event.phase}] `}${event.text}`, 'bold']];
    case 'host':
      return [[`  ${event.role === 'work' ? '' : `${event.role}: `}on ${event.text}`, 'dim']];
    case 'check': {
      const { text, passed, output, host } = event;
      return [
        ...indented(text, `check ${passed ? 'passed' : 'failed'}${host ? ` on ${host}` : ''}: `).map((line): Line => [
          line,
          passed ? 'green' : 'red',
        ]),
        ...(output ? indented(output, '  ').map((line): Line => [line, 'dim']) : []),
      ];
    }
    case 'verdict': {
      const { verdict, text, commit, notes } = event;
      return [
        [`${verdictWord(event)}: ${text}${commit ? ` (${commit.slice(0, 7)})` : ''}`, VERDICT_STYLES[verdict]],
        ...notes.map((note): Line => [`  ! ${note}`, 'yellow']),
      ];
    }
    default: {
      const [mark, style] = SAID[event.type];
      return indented(event.text, `${event.role === 'work' ? '' : `${event.role}: `}${mark}`).map((line) => [
        line,
        style,
      ]);
    }
  }
}

/** Each line starts with its iteration, so that lanes can be told apart and no agent can print a verdict. */
export function logLines(event: LogEvent): Line[] {
  return linesOf(event).map(([text, style]) => [`#${event.iteration} ${text}`.trimEnd(), style]);
}
