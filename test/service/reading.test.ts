// Long things that are read in pieces come out whole.
import { writeFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { Git } from '../../src/host/git/git.js';
import { patchBetween } from '../../src/host/git/patch.js';
import { filesOf } from '../../src/page/diff/files.js';
import { callPath } from '../../src/run/store/paths.js';
import type { Context } from '../../src/service/context.js';
import { transcript } from '../../src/service/queries/transcript.js';
import { Pages } from '../../src/service/remote/pages.js';
import { Machine } from '../support/machine.js';
import { Project } from '../support/project.js';
import { build } from '../support/steps.js';

const machine = new Machine();
const SEEDED = { seed: 25, numRuns: 12 };

test("a transcript's parts have each event once and in order, wherever its lines end", async () => {
  const project = new Project(machine, { tasks: ['one'], agent: 'work; tick; bill 0' });
  const { workflowId: loop, run } = await build(project, { 'agent-output': 'claude' });
  const attempt = { loop, run, phase: 'build', seq: 1 } as const;
  const event = (text: string, index: number) =>
    `${JSON.stringify({ type: 'assistant', message: { id: `m${index}`, content: [{ type: 'text', text }] } })}\n`;
  const lengths = fc.array(fc.oneof(fc.nat(50), fc.nat(40_000)), { minLength: 1, maxLength: 12 });
  await fc.assert(
    fc.asyncProperty(lengths, async (sizes) => {
      const texts = sizes.map((size, index) => `${index}${'é🙂'.repeat(size)}`);
      writeFileSync(callPath(attempt, 'stdout'), texts.map(event).join(''));
      const said: string[] = [];
      for (let part = 0, parts = 1; part < parts; part++) {
        const read = await transcript({} as Context, { ...attempt, part });
        parts = read.parts;
        said.push(...read.said.map(({ text }) => text));
      }
      expect(said.map((text) => text.slice(0, 20))).toEqual(texts.map((text) => text.slice(0, 20)));
    }),
    SEEDED,
  );
});

test("an answer's pages add up to its lines, each fits a payload, and an error comes last", async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(fc.nat(300_000), { maxLength: 4 }), async (sizes) => {
      const values = sizes.map((size) => `${'🙂'.repeat(size)}\n"`);
      async function* produce(say: (line: string) => void) {
        say('secret');
        yield* values;
        throw new Error('No secret.');
      }
      const pages = new Pages(produce, (text) => text.replace('secret', '***'));
      let all = '';
      for (let isLast = false; !isLast;) {
        const page = await pages.read();
        expect(Buffer.byteLength(JSON.stringify(page))).toBeLessThan(2 ** 20);
        [all, isLast] = [all + JSON.parse(JSON.stringify(page.text)), page.isLast];
      }
      const lines = [
        { said: '***' },
        ...values.map((value) => ({ value })),
        { error: { name: 'Error', message: 'No ***.' } },
      ];
      expect(all === lines.map((line) => `${JSON.stringify(line)}\n`).join('')).toBe(true);
    }),
    SEEDED,
  );
});

test("each line of a diff has its file's name and its number, also where it looks like part of a patch", async () => {
  const project = new Project(machine);
  project.git('config', 'diff.noprefix', 'true');
  const git = new Git(project.dir, machine.env);
  const line = fc.constantFrom(
    '',
    'a',
    'b',
    '-- a/x',
    '++ b/x',
    '@@ -1 +1 @@',
    'diff --git a/x b/x',
    '\\ No newline at end of file',
    'c\r',
    '\u2028',
  );
  const text = fc.array(line, { minLength: 1, maxLength: 12 }).map((lines) => `x\n${lines.join('\n')}`);
  const name = fc.constantFrom('plain.txt', 'with space.txt', 'naïve.txt', 'a b/c.txt', 'say "hi".txt');
  await fc.assert(
    fc.asyncProperty(name, text, text, async (path, before, after) => {
      const [from, to] = [before, `${after}!`].map((content) => {
        project.write({ [path]: content });
        project.git('add', '--all');
        return project.git('write-tree');
      });
      const files = filesOf((await patchBetween(git, from!, to!, 2 ** 20)).patch);
      expect(files.map((file) => [file.path, file.change])).toEqual([[path, null]]);
      const [old, now] = [before.split('\n'), `${after}!`.split('\n')];
      const rows = files[0]!.rows.filter(({ kind }) => kind !== 'note');
      expect(rows.map((row) => (row.after ? now[row.after - 1] : old[row.before! - 1]))).toEqual(
        rows.map(({ code }) => code),
      );
      expect(rows.at(-1)).toMatchObject({ kind: 'add', after: now.length });
    }),
    { ...SEEDED, numRuns: 30 },
  );
});
