import { expect, test } from '@jest/globals';
import { markTask, parsePlan } from '../../src/tasks/registry.js';
import { SAMPLES } from './samples.js';

const painted = (text: string): string => text.replace(/[^\s\]]+/g, '\x1b[1;32m$&\x1b(B\x1b[m');
// eslint-disable-next-line no-control-regex
const CODES = /\x1b(?:\[1;32m|\(B|\[m)/g;

test.each(SAMPLES.filter(({ file }) => file.endsWith('.md')))(
  '$name reads and is marked the same in terminal colours, and keeps them',
  ({ file, text }) => {
    const plan = parsePlan(file, text);
    expect(parsePlan(file, painted(text))).toEqual(plan);
    for (const { id, done } of plan.tasks) {
      const marked = markTask(file, painted(text), id, !done);
      expect(marked.replace(CODES, '')).toBe(markTask(file, text, id, !done));
      expect(marked.match(CODES)).toEqual(painted(text).match(CODES));
    }
  },
);
