import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { findTaskFile, findUsualTaskFile, readTaskText, writeTaskText } from '../../src/run/plan/task-source.js';
import { resolveSettings } from '../../src/settings/resolve.js';
import { packFolder, splitSetting, unpackFolder, withSetting } from '../../src/tasks/bundle.js';
import { markTask, parsePlan } from '../../src/tasks/registry.js';
import { type Files, scratch, write } from '../support/scratch.js';
import { type Item, TOOLS } from './other-tools.js';
import { json } from './reading.js';

function project(files: Files): string {
  const dir = scratch();
  write(dir, files);
  return dir;
}

const settingsOf = (dir: string) => resolveSettings(dir, {}, { HOME: dir }).settings;

function found(files: Files, branch = 'main', find = findTaskFile, env = {}): string | null {
  const dir = project(files);
  return find({ dir, settings: settingsOf(dir), env, branch });
}

const word = fc.constantFrom('shelve', 'café', '借书', '📚', '`a[x]`', '"false"', '$&', 'a\\b', 'a: b', '#7');
const title = fc.array(word, { minLength: 1, maxLength: 4 }).map((words) => `Sort ${words.join(' ')}`);
const items = fc.array(fc.record({ title, done: fc.boolean() }), { minLength: 1, maxLength: 5 });
const saving = fc.record({ bom: fc.constantFrom('', '\uFEFF'), eol: fc.constantFrom('\n', '\r\n', ' \n') });
const ONE = [{ title: 'Lend', done: false }];

describe.each(TOOLS)('$name', (tool) => {
  const { file, format } = tool;

  test('is found, but only where no usual name is', () => {
    expect(found(tool.write(ONE))).toBe(file);
    expect(found({ ...tool.write(ONE), 'PLAN.md': '' })).toBe('PLAN.md');
    expect(found(tool.write(ONE), 'main', findUsualTaskFile)).toBeNull();
  });

  test('what is written is read, and marking gives the bytes of files written with that verdict', () => {
    const property = fc.property(items, saving, fc.nat(), fc.boolean(), (all, { bom, eol }, pick, done) => {
      const save = (some: Item[]): Files =>
        Object.fromEntries(
          Object.entries(tool.write(some)).map(([path, text]) => [path, bom + String(text).replaceAll('\n', eol)]),
        );
      const dir = project(save(all));
      const text = readTaskText(dir, file)!;
      const plan = parsePlan(file, text);
      expect(plan).toMatchObject({ format, problems: [], tasks: all });

      const index = pick % all.length;
      const { id, done: was } = plan.tasks[index]!;
      const marked = markTask(file, text, id, done);
      writeTaskText(dir, file, marked);
      for (const [path, expected] of Object.entries(save(all.with(index, { ...all[index]!, done })))) {
        expect(readFileSync(join(dir, path), 'utf8')).toBe(expected);
      }
      expect(readTaskText(dir, file)).toBe(marked);
      expect(markTask(file, marked, id, was)).toBe(text);
    });
    fc.assert(property, { seed: 7, numRuns: 40 });
  });
});

test('several candidates are all named, dated plans newest first', () => {
  const candidates = ['docs/plans/2025-04-01-fines.md', 'docs/plans/2025-03-01-loans.md', 'TODO.md'];
  const files = Object.fromEntries([...candidates, 'docs/plans/README.md'].map((file) => [file, '']));
  expect(() => found(files)).toThrow(expect.objectContaining({ candidates }));
});

test.each(['PRD.yaml', '.ralphy/tasks.yaml'])("ralphy's list is also found as %s", (file) => {
  expect(found({ [file]: 'tasks:\n  - title: Lend\n' })).toBe(file);
});

test('the tasks.yaml of another kind of tool is no candidate', () => {
  expect(found({ 'tasks.yaml': 'kind: Task\nspec:\n  steps: []\n' })).toBeNull();
});

describe('SpecKit', () => {
  const specs = { 'specs/001-books/tasks.md': '', 'specs/002-loans/tasks.md': '', 'specs/003-fines/spec.md': '' };
  const naming = (folder: string): Files => ({
    ...specs,
    '.specify/feature.json': json({ feature_directory: folder }),
  });

  test('feature.json names the feature, whatever the branch', () => {
    expect(found(naming('specs/002-loans/'))).toBe('specs/002-loans/tasks.md');
    expect(found(naming('specs/002-loans'), '001-books')).toBe('specs/002-loans/tasks.md');
    expect(found({ ...naming('work/loans'), 'work/loans/tasks.md': '' })).toBe('work/loans/tasks.md');
  });

  test("SpecKit's variable comes before its file", () => {
    const env = { SPECIFY_FEATURE_DIRECTORY: 'specs/001-books' };
    expect(found(naming('specs/002-loans'), '002-loans', findTaskFile, env)).toBe('specs/001-books/tasks.md');
  });

  test('a feature that has no tasks yet gets no others', () => {
    expect(found(naming('specs/003-fines'))).toBeNull();
    expect(found({ ...specs, 'TODO.md': '' }, '003-fines')).toBeNull();
  });

  test('a timestamp is matched whole, not by its day', () => {
    const files = { 'specs/20250301-090000-books/tasks.md': '', 'specs/20250301-140000-loans/tasks.md': '' };
    expect(found(files, 'feature/20250301-140000-fix')).toBe('specs/20250301-140000-loans/tasks.md');
  });
});

test('writing a folder back restores, adds and removes task files, and touches nothing else', () => {
  const dir = project({ 'backlog/tasks/a.md': 'a', 'backlog/tasks/cover.png': '\0' });
  const before = readTaskText(dir, 'backlog/tasks');
  write(dir, { 'backlog/tasks/a.md': 'changed', 'backlog/tasks/b.md': 'b' });
  const after = readTaskText(dir, 'backlog/tasks');
  for (const text of [before, after]) {
    writeTaskText(dir, 'backlog/tasks', text);
    expect(readTaskText(dir, 'backlog/tasks')).toBe(text);
  }
  expect(existsSync(join(dir, 'backlog/tasks/cover.png'))).toBe(true);
});

test('any files and setting come out of a bundle as they went in', () => {
  const text = fc.string({ unit: fc.constantFrom('\x1E', '\n', '\r', 'file ', 'setting ', '"a"', 'x') });
  const property = fc.property(
    fc.array(fc.record({ name: text, text })),
    fc.option(text, { nil: undefined }),
    (parts, setting) => {
      const split = splitSetting(withSetting(packFolder(parts), setting));
      expect({ parts: unpackFolder(split.text), setting: split.setting }).toEqual({ parts, setting });
    },
  );
  fc.assert(property, { seed: 7, numRuns: 500 });
});
