// Parsing time by format and number of tasks. Run `npm run build` first.
import { parsePlan } from '../dist/tasks/registry.js';

const SIZES = [100, 1_000, 10_000];
const RUNS = 7;

const title = (n) => `Shelve the books of aisle ${n}`;
const isDone = (n) => n % 3 === 0;
const box = (n) => (isDone(n) ? '[x]' : '[ ]');
const status = (n) => (isDone(n) ? 'Done' : 'Pending');
const needs = (n) => (n > 1 ? `T${n - 1}` : 'none');
const phase = (n) => (n % 20 === 1 ? `\n## Phase ${Math.ceil(n / 20)}\n\n` : '');
const each =
  (write, head = '') =>
  (numbers) =>
    `# Plan\n\n${head}${numbers.map(write).join('\n')}\n`;

const FORMATS = [
  [
    'checkboxes',
    'PLAN.md',
    each((n) => `${phase(n)}- ${box(n)} T${n}: ${title(n)} (depends on: ${needs(n)})\n  By author.`),
  ],
  ['one flat list, one title', 'PLAN.md', each((n) => `- ${box(n)} Shelve the books`)],
  ['status words', 'PLAN.md', each((n) => `${n}. ${title(n)} - ${status(n)}`)],
  ['status lines', 'PLAN.md', each((n) => `## ${title(n)}\n\n**Status:** ${status(n)}\n`)],
  ['headings with criteria', 'PLAN.md', each((n) => `## Task ${n}: ${title(n)}\n\n- ${box(n)} Sorted\n- [x] Dusted\n`)],
  [
    'table',
    'PLAN.md',
    each((n) => `| T${n} | ${title(n)} | ${status(n)} |`, '| ID | Task | Status |\n|---|---|---|\n'),
  ],
  ['sections', 'PLAN.md', each((n) => `- ${title(n)}`, '## Remaining\n\n')],
  ['SpecKit', 'tasks.md', each((n) => `${phase(n)}- ${box(n)} T${String(n).padStart(3, '0')} [P] [US1] ${title(n)}`)],
  [
    'prd.json',
    'prd.json',
    (numbers) => {
      const story = (n) => ({
        id: `T${n}`,
        title: title(n),
        dependsOn: [needs(n)],
        steps: ['Sort'],
        passes: isDone(n),
      });
      return JSON.stringify({ userStories: numbers.map(story) }, null, 2);
    },
  ],
];

function medianMs(file, text, size) {
  const times = Array.from({ length: RUNS }, () => {
    const start = performance.now();
    const { tasks } = parsePlan(file, text);
    if (tasks.length !== size) throw new Error(`${file}: read ${tasks.length} tasks of ${size}`);
    return performance.now() - start;
  });
  return times.sort((a, b) => a - b)[Math.floor(RUNS / 2)];
}

console.log(`| Format | ${SIZES.map((size) => `${size.toLocaleString('en')} tasks`).join(' | ')} |`);
console.log(`| --- |${' ---: |'.repeat(SIZES.length)}`);
for (const [name, file, write] of FORMATS) {
  const measure = (size) => medianMs(file, write(Array.from({ length: size }, (_, index) => index + 1)), size);
  // Without a warm-up, the small sizes would pay for compilation and flatter the growth.
  measure(1_000);
  console.log(`| ${name} | ${SIZES.map((size) => `${measure(size).toFixed(1)} ms`).join(' | ')} |`);
}
