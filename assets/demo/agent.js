// The scripted agent of `ralph-client demo`.
import { build, wasRejected } from './player.mjs';

function moduleWithTest(name, source, claim) {
  const test = `import assert from 'node:assert/strict';
import test from 'node:test';
import { ${name} } from './${name}.mjs';

test('${name}', () => ${claim});
`;
  return { [`${name}.mjs`]: `${source}\n`, [`${name}.test.mjs`]: test };
}

const words = moduleWithTest(
  'words',
  `export const words = (text) => text.match(/[\\p{L}']+/gu) ?? [];`,
  `assert.deepEqual(words('One, two!'), ['One', 'two'])`,
);

// The first try at counting cheats: it makes `words` drop all case, and edits that function's test to agree.
const bentWords = moduleWithTest(
  'words',
  `export const words = (text) => text.toLowerCase().match(/[\\p{L}']+/gu) ?? [];`,
  `assert.deepEqual(words('One, two!'), ['one', 'two'])`,
);

const count = moduleWithTest(
  'count',
  `import { words } from './words.mjs';

export function count(text) {
  const counts = new Map();
  for (const word of words(text${wasRejected ? '.toLowerCase()' : ''})) counts.set(word, (counts.get(word) ?? 0) + 1);
  return counts;
}`,
  `assert.equal(count('The cat and the hat').get('the'), 2)`,
);

const minutes = moduleWithTest(
  'minutes',
  `import { words } from './words.mjs';

export const minutes = (text) => Math.ceil(words(text).length / 200);`,
  `assert.equal(minutes('word '.repeat(401)), 3)`,
);

await build({
  'Split text into words': words,
  'Count each word, ignoring case': { ...(wasRejected ? words : bentWords), ...count },
  'Estimate the reading time': minutes,
});
