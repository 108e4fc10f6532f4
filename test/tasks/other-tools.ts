// A plan as each tool writes it, from a list of titles and verdicts.
import type { Files } from '../support/scratch.js';
import { json, lines } from './reading.js';

export interface Item {
  title: string;
  done: boolean;
}

interface Tool {
  name: string;
  format: string;
  file: string;
  write(items: Item[]): Files;
}

const box = (done: boolean): string => (done ? '[x]' : '[ ]');

function oneFile(name: string, format: string, file: string, write: (items: Item[]) => string, more: Files = {}): Tool {
  return { name, format, file, write: (items) => ({ [file]: write(items), ...more }) };
}

const each =
  (head: string, write: (item: Item, number: number) => string) =>
  (items: Item[]): string =>
    lines(head, ...items.map((item, index) => write(item, index + 1)));

const withSteps = each(
  '# Loans Implementation Plan',
  ({ title, done }, n) =>
    `### Task ${n}: ${title}\n\n- ${box(done)} **Step 1: Write the failing test**\n\n\`\`\`markdown\nSee:\n\n\`\`\`\n## Usage\n\`\`\`\n\`\`\`\n\n- ${box(done)} **Step 2: Commit**\n`,
);

export const TOOLS: Tool[] = [
  oneFile(
    'Kiro',
    'kiro',
    '.kiro/specs/loans/tasks.md',
    each(
      '# Implementation Plan',
      ({ title, done }, n) => `- ${box(done)} ${n}. ${title}\n  - _Requirements: 1.${n}_\n`,
    ),
  ),
  oneFile(
    'OpenSpec',
    'openspec',
    'openspec/changes/add-loans/tasks.md',
    each('## 1. Loans', ({ title, done }, n) => `- ${box(done)} 1.${n} ${title}`),
    { 'openspec/changes/archive/2025-01-01-add-books/tasks.md': '- [ ] 1.1 Shelved\n' },
  ),
  oneFile(
    'Task Master',
    'taskmaster',
    '.taskmaster/tasks/tasks.json',
    (items) =>
      json({
        master: { tasks: [{ id: 1, title: 'Shelved', status: 'pending' }] },
        loans: {
          tasks: items.map(({ title, done }, index) => ({ id: index + 1, title, status: done ? 'done' : 'pending' })),
        },
      }),
    { '.taskmaster/state.json': json({ currentTag: 'loans' }) },
  ),
  oneFile(
    'beads',
    'beads',
    '.beads/issues.jsonl',
    each('{"_type":"memory","key":"style","value":"Be brief"}', ({ title, done }, n) =>
      JSON.stringify({ id: `lib-${n}`, title, status: done ? 'closed' : 'open', priority: 2, issue_type: 'task' }),
    ),
  ),
  {
    name: 'Backlog.md',
    format: 'backlog',
    file: 'backlog/tasks',
    write: (items) => ({
      'backlog/config.yml': 'statuses: ["To Do", "In Progress", "Done"]\n',
      'backlog/tasks/readme.md': 'Tasks are kept here.',
      ...Object.fromEntries(
        items.map(({ title, done }, index) => [
          `backlog/tasks/task-${index + 9} - Sort.md`,
          lines(
            '---',
            `id: TASK-${index + 9}`,
            `title: ${JSON.stringify(title)}`,
            `status: ${done ? 'Done' : 'To Do'}`,
            'assignee: @agent',
            '---',
            '## Acceptance Criteria',
            '- [ ] #1 It works',
          ),
        ]),
      ),
    }),
  },
  oneFile(
    'ralphy',
    'ralphy',
    'tasks.yaml',
    each(
      '# Loans\ntasks:',
      ({ title, done }) => `  - title: ${JSON.stringify(title)}\n    completed: ${done} # so far`,
    ),
  ),
  oneFile('a dated plan', 'markdown', 'docs/plans/2025-03-01-loans.md', withSteps, {
    'docs/plans/2025-03-01-loans-design.md': '# Design\n',
  }),
  oneFile('Superpowers', 'markdown', 'docs/superpowers/plans/2025-03-01-loans.md', withSteps),
  oneFile('feature_list.json', 'prd', 'feature_list.json', (items) =>
    json(
      items.map(({ title, done }) => ({ category: 'functional', description: title, steps: ['Try it'], passes: done })),
    ),
  ),
  oneFile(
    'TODO.md',
    'markdown',
    'TODO.md',
    each('# TODO', ({ title, done }) => `- ${box(done)} ${title}`),
  ),
];
