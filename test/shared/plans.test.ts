// Plans from public repositories, run to their end through the built command.
import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { Machine } from '../support/machine.js';
import { CHECK, Project } from '../support/project.js';

interface Entry {
  file: string;
  path: string;
  kind: string;
  open: number | null;
}

const read = (file: string): string =>
  readFileSync(new URL(`../../../shared/task-files/${file}`, import.meta.url), 'utf8');
const plans = (JSON.parse(read('manifest.json')) as Entry[]).filter(
  ({ file, kind, open }) => kind === 'plan' && open && read(file).includes('[ ]'),
);

/** Knows only what the prompt says: the task's line, and how to mark it. It uses none of the product's readers. */
const MARK = String.raw`
const fs = require('node:fs');
const [prompt, file] = [fs.readFileSync(process.argv[2], 'utf8'), process.env.RALPH_TASK_FILE];
const [, line, how] = /It is at line (\d+) of .*?Do this task and no other\.(.*)/.exec(prompt) ?? [];
if (!line) {
  console.log('<promise>COMPLETE</promise>');
  process.exit();
}
const lines = fs.readFileSync(file, 'utf8').split('\n');
const tick = (at) => (lines[at] = lines[at].replace(/\[[ ~/-]\]/, '[x]'));
const start = line - 1;
const level = (text) => /^(#+) /.exec(text)?.[1].length ?? Infinity;
const [, from, to] = /from .(.*). to .(.*?).[.,]/.exec(how) ?? [];
let end = lines.findIndex((text, at) => at > start && level(text) <= Math.min(level(lines[start]), 6));
if (end < 0) end = lines.length;
if (from) {
  const at = lines.findIndex((text, index) => index >= start && text.includes(from));
  lines[at] = lines[at].replace(from, to);
}
if (how.includes('Add ')) lines[start] = lines[start].replace(/\s*$/, ' ✅$&');
if (how.includes("task's box")) tick(start);
if (how.includes('every box')) for (let at = start; at < end; at++) tick(at);
fs.writeFileSync(file, lines.join('\n'));
`;

const machine = new Machine();

test.each(plans)('$file runs until nothing is left that an agent may do', async ({ file, path }) => {
  const project = new Project(machine, {
    files: { [path]: read(file), 'check.sh': CHECK, 'mark.cjs': MARK },
    agent: 'echo "$TASK" >> work.txt; node mark.cjs "$PROMPT"',
  });
  const before = await project.json('tasks', path);
  const result = await project.start(
    'build',
    '--task-file',
    path,
    '--validate',
    'sh check.sh',
    '--max-iterations',
    '0',
  );

  const after = await project.json('tasks', path);
  const left: { hold: string | null }[] = after.tasks.filter(({ done }: { done: boolean }) => !done);
  const held = left.some(({ hold }) => hold === 'blocked' || hold === 'manual');
  expect(result).toMatchObject(held ? { exitCode: 5, outcome: 'needs-human' } : { exitCode: 0, outcome: 'complete' });
  expect(after.next).toBeNull();
  // A plan that still looks unfinished with every box ticked takes one more call, as a free-form plan.
  const expected = before.open - left.length + Number(after.reading === 'free-form');
  expect(project.calls()).toHaveLength(expected);
  expect(project.commits().filter((subject) => !subject.endsWith('(in progress)'))).toHaveLength(expected);
  expect(project.git('status', '--porcelain')).toBe('');
});
