import { expect, test } from '@jest/globals';
import { taskFileCandidates } from '../../src/tasks/discover.js';

function candidates(files: string[], branch: string | null = 'main', specsDir = 'specs'): string[] {
  const specFolders = files.flatMap((file) => /([^/]+)\/tasks\.md$/.exec(file)?.[1] ?? []);
  return taskFileCandidates({ branch, specsDir, specFolders, exists: (path) => files.includes(path) });
}

const SPECS = ['specs/001-books/tasks.md', 'specs/002-loans/tasks.md'];

test.each([
  'IMPLEMENTATION_PLAN.md',
  'PLAN.md',
  'ralph/PLAN.md',
  'prd.json',
  'scripts/ralph/prd.json',
  'fix_plan.md',
  '@fix_plan.md',
  '.ralph/fix_plan.md',
  'specs/IMPLEMENTATION_PLAN.md',
  'specs/001-books/tasks.md',
])('%s is found', (file) => {
  expect(candidates(['README.md', file])).toEqual([file]);
});

test('a project with no task file has no candidate', () => {
  expect(candidates(['README.md', 'package.json'], null)).toEqual([]);
});

test('several candidates are all listed', () => {
  expect(candidates(['prd.json', 'PLAN.md', ...SPECS])).toEqual(['PLAN.md', 'prd.json', ...SPECS]);
});

test.each(['002-loans', 'feature/002-loans', '002-Loans', '002-fix-due-date'])(
  'the branch %s picks its own tasks.md over every other file',
  (branch) => expect(candidates(['PLAN.md', ...SPECS], branch)).toEqual(['specs/002-loans/tasks.md']),
);

test('the specs folder may have another name', () => {
  expect(candidates(['docs/001-books/tasks.md'], '001-books', './docs/')).toEqual(['docs/001-books/tasks.md']);
});

test('where letter case does not matter, one file is one candidate', () => {
  const exists = (path: string): boolean => path.toLowerCase() === 'plan.md';
  expect(taskFileCandidates({ branch: null, specsDir: 'specs', specFolders: [], exists })).toEqual(['PLAN.md']);
});
