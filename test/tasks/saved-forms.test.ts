import { describe, expect, test } from '@jest/globals';
import { markTask, parsePlan } from '../../src/tasks/registry.js';
import { drive, isComplete, PRD, sketch } from './reading.js';
import { EXPECTED, SAMPLES } from './samples.js';

type Save = (text: string) => string;

const accents: Save = (text) => text.replaceAll('Lend a book', 'Prêter un livre à Zoë');

/** Ways to save a file, and whether the way changes the titles too. */
const FORMS: [name: string, save: Save, changesTitles?: boolean][] = [
  ['no change', (text) => text],
  ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
  ['CR', (text) => text.replaceAll('\n', '\r')],
  ['a BOM', (text) => `\uFEFF${text}`],
  ['no final line break', (text) => text.trimEnd()],
  ['trailing spaces', (text) => text.replaceAll('\n', '  \n')],
  ['tabs for indents', (text) => text.replace(/^(?: {2})+/gm, (indent) => '\t'.repeat(indent.length / 2))],
  ['tabs after marks', (text) => text.replace(/(?<=^-|^#+|^\d\.|\]|:|\|) /gm, '\t')],
  ['tabs between words', (text) => (text.startsWith('{') ? text : text.replace(/(?<=\S) /g, '\t'))],
  ['no-break spaces', (text) => (text.startsWith('{') ? text : text.replaceAll(' ', '\u00A0'))],
  ['upper case', (text) => text.toUpperCase().replace(/TRUE|FALSE/g, (word) => word.toLowerCase()), true],
  ['lower case', (text) => text.toLowerCase(), true],
  ['accents', accents, true],
  ['decomposed accents', (text) => accents(text).normalize('NFD'), true],
];

const shapeOf = (file: string, text: string): unknown => {
  const { format, schedule, problems, tasks } = parsePlan(file, text);
  const positionOf = (id: string): number => tasks.findIndex((task) => task.id === id);
  return { format, schedule, problems, tasks: tasks.map((task) => [task.hasOwnId, task.dependsOn.map(positionOf)]) };
};

describe.each(SAMPLES)('$name', ({ file, text }) => {
  test.each(FORMS.map(([name, save, changesTitles]) => ({ name, save, changesTitles })))(
    'reads the same with $name, and can be finished',
    ({ save, changesTitles }) => {
      const expected = EXPECTED.map((line) => (changesTitles ? line.replace(/(?<=: ).*/, save) : line));
      expect(sketch(save(text), file)).toEqual(expected);
      expect(shapeOf(file, save(text))).toEqual(shapeOf(file, text));
      const finished = drive(save(text), file).text;
      expect(isComplete(finished, file)).toBe(true);
      expect(finished.match(/[\r\n\uFEFF]\t*/g)).toEqual(save(text).match(/[\r\n\uFEFF]\t*/g));
    },
  );

  test.each(['# Library\n\n', 'Library\n=======\n\n', 'Library plan, March\n\n', '---\ntitle: Library\n---\n'])(
    'reads the same, or names the line, with %j above it',
    (title) => {
      if (file === PRD) expect(() => parsePlan(file, title + text)).toThrow(/^prd\.json:1: not valid JSON/);
      else expect(sketch(title + text, file)).toEqual(EXPECTED);
    },
  );

  test('is left as it is when a task is given the verdict it has', () => {
    for (const { id, done } of parsePlan(file, text).tasks) expect(markTask(file, text, id, done)).toBe(text);
  });
});
