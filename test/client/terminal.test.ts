import { afterEach, expect, test } from '@jest/globals';
import { jsonText, paint, plain, rawWriter } from '../../src/client/terminal.js';

const env = { ...process.env };
afterEach(() => void (process.env = { ...env }));

function streamOf(isTTY: boolean) {
  const chunks: Buffer[] = [];
  const write = (data: string | Buffer, done: () => void): void => void (chunks.push(Buffer.from(data)), done());
  return { stream: { isTTY, write } as unknown as NodeJS.WriteStream, bytes: () => Buffer.concat(chunks) };
}

test.each([
  ['colours', '\x1b[31ma\x1b[0mb'],
  ['a window title', 'a\x1b]0;title\x07b'],
  ['a one-byte CSI', 'a\x9b2Jb'],
  ['a carriage return and a backspace', 'a\r\bb'],
  ['a change of direction', 'a\u202eb'],
])('plain text loses %s', (_, text) => {
  expect(plain(text)).toBe('ab');
});

test('plain text keeps line breaks, tabs and any script', () => {
  expect(plain('é\t漢\n👩‍👧')).toBe('é\t漢\n👩‍👧');
});

test.each([
  [true, { TERM: 'xterm' }, '\x1b[31mx\x1b[0m'],
  [true, { TERM: 'xterm', NO_COLOR: '' }, '\x1b[31mx\x1b[0m'],
  [true, { TERM: 'xterm', NO_COLOR: '1' }, 'x'],
  [true, { TERM: 'dumb' }, 'x'],
  [false, { TERM: 'xterm' }, 'x'],
])('with isTTY %s and %j, red is %j', (isTTY, variables, painted) => {
  process.env = variables;
  expect(paint(streamOf(isTTY).stream, 'red', 'x')).toBe(painted);
});

test('JSON is plain, and still reads back as it was', () => {
  const value = { text: 'a\x1b[2J\x9b\x7f\u202e\n' };
  expect(plain(jsonText(value, 2))).toBe(jsonText(value, 2));
  expect(JSON.parse(jsonText(value))).toEqual(value);
});

test('raw bytes reach a pipe whole, and a terminal with no escape code, however they are split', async () => {
  const bytes = Buffer.from('é\x1b[2J漢');
  const [pipe, terminal] = [streamOf(false), streamOf(true)];
  for (const write of [pipe, terminal].map(({ stream }) => rawWriter(stream)))
    for (const byte of bytes) await write(Buffer.of(byte));
  expect(pipe.bytes()).toEqual(bytes);
  expect(terminal.bytes().toString()).toBe('é[2J漢');
});
