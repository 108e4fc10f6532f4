import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { appSectionIn } from '../../src/tasks/app-section.js';

const SECTION = '## App\n\n- Start: `node server.js`\n- Paths: `/`, `/api/items?all=1`, `//elsewhere`';

test.each(['\n', '\r\n'])('the section is read, and told from the rest, with %j', (end) => {
  const [before, own, after] = ['# Notes\n\n', SECTION, '## Tests\n'].map((text) => text.replaceAll('\n', end));
  expect(appSectionIn(`${before}${own}${end}${after}`)).toEqual({
    command: 'node server.js',
    paths: ['/', '/api/items?all=1'],
    text: own,
    rest: `${before}${after}`,
  });
});

test.each([
  ['## App\n* **Start:** `npm start`', 'npm start'],
  ['### Running the app\n\nStart: npm start', 'npm start'],
  ['## Run the app\n\nIt listens on `PORT`.\n\n```sh\n$ npm start\n```', 'npm start'],
  ['## App\n\n`npm start` serves on $PORT.', 'npm start'],
  ['## Run the app\n\n```sh\nnpm run tauri dev\n```', undefined],
  ['## App\n\n- Start: none', undefined],
  ['## App structure\n\n- Start: `src/main.ts`', undefined],
  ['```\n## App\n- Start: `npm start`\n```', undefined],
])('%j gives %s', (text, command) => {
  expect(appSectionIn(text)?.command).toBe(command);
});

test('it is found after any prose', () => {
  const prose = fc.array(fc.stringMatching(/^[\w #*:-]{0,20}$/)).map((lines) => lines.join('\n'));
  const property = fc.property(prose, (text) => appSectionIn(`${text}\n\n${SECTION}\n`)?.text === SECTION);
  fc.assert(property, { seed: 23, numRuns: 200 });
});
