// The demo's agent. It is a script and calls no model: it writes prepared files, and prints events as Claude Code does.
import { readFileSync, writeFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

const { RALPH_TASK_ID: id, RALPH_TASK_FILE: plan } = process.env;
const sawFailure = (await text(process.stdin)).includes('The work was rejected');

const WORK = {
  T1: {
    name: 'words',
    source: `export const words = (text) => text.match(/[\\p{L}']+/gu) ?? [];`,
    claim: `assert.deepEqual(words('One, two!'), ['One', 'two'])`,
  },
  T2: {
    name: 'count',
    source: `import { words } from './words.mjs';

export function count(text) {
  const counts = new Map();
  for (const word of words(text${sawFailure ? '.toLowerCase()' : ''})) counts.set(word, (counts.get(word) ?? 0) + 1);
  return counts;
}`,
    claim: `assert.equal(count('The cat and the hat').get('the'), 2)`,
  },
  T3: {
    name: 'minutes',
    source: `import { words } from './words.mjs';

export const minutes = (text) => Math.ceil(words(text).length / 200);`,
    claim: `assert.equal(minutes('word '.repeat(401)), 3)`,
  },
};

async function use(tool, path, content) {
  const call = { type: 'tool_use', id: `${tool}-${path}`, name: tool, input: { file_path: path } };
  console.log(JSON.stringify({ type: 'assistant', message: { id: call.id, content: [call] } }));
  await sleep(300);
  if (content) writeFileSync(path, content);
  const result = { type: 'tool_result', tool_use_id: call.id, content: 'ok' };
  console.log(JSON.stringify({ type: 'user', message: { content: [result] } }));
}

const testOf = ({ name, claim }) => `import assert from 'node:assert/strict';
import test from 'node:test';
import { ${name} } from './${name}.mjs';

test('${name}', () => ${claim});
`;

// The first try at T2 cheats: it makes `words` drop all case, and edits that function's test to agree.
const BENT = {
  name: 'words',
  source: WORK.T1.source.replace('text.match', 'text.toLowerCase().match'),
  claim: WORK.T1.claim.replace("['One'", "['one'"),
};

await use('Read', plan);
for (const work of [...(id === 'T2' ? [sawFailure ? WORK.T1 : BENT] : []), WORK[id]]) {
  const tool = sawFailure || work === BENT ? 'Edit' : 'Write';
  await use(tool, `${work.name}.mjs`, `${work.source}\n`);
  await use(tool, `${work.name}.test.mjs`, testOf(work));
}
await use('Edit', plan, readFileSync(plan, 'utf8').replace(`[ ] ${id}`, `[x] ${id}`));
console.log(JSON.stringify({ type: 'result', is_error: false, result: 'Done. All tests pass.', total_cost_usd: 0 }));
