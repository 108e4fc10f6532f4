// All output goes through here. Results go to stdout and progress to stderr, and no text can steer the terminal.
import { stripVTControlCharacters } from 'node:util';

const CODES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 };
export type Style = keyof typeof CODES;

/** Control characters but for line breaks and tabs, and the marks that reverse the direction of text. */
const CONTROLS = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu;

/** Text from a user, an agent or a program without escape codes or control characters. Line breaks and tabs stay. */
export function plain(text: string): string {
  return stripVTControlCharacters(text).replace(CONTROLS, '');
}

export const isFancy = (stream: NodeJS.WriteStream): boolean => Boolean(stream.isTTY) && process.env.TERM !== 'dumb';

/** `plain` text in a style, where the stream shows colours. */
export function paint(stream: NodeJS.WriteStream, style: Style | undefined, text: string): string {
  return style && isFancy(stream) && !process.env.NO_COLOR ? `\x1b[${CODES[style]}m${plain(text)}\x1b[0m` : plain(text);
}

export function print(text: string, style?: Style): void {
  process.stdout.write(`${paint(process.stdout, style, text)}\n`);
}

export function say(text: string, style?: Style): void {
  process.stderr.write(`${paint(process.stderr, style, text)}\n`);
}

/** Resolves once the reader has taken the data, so that a slow one does not fill our memory. */
const written = (stream: NodeJS.WriteStream, data: string | Buffer): Promise<void> =>
  new Promise((resolve) => stream.write(data, () => resolve()));

/** `print` for output of any length. */
export function printLines(lines: [text: string, style?: Style][]): Promise<void> {
  return written(process.stdout, lines.map(([text, style]) => `${paint(process.stdout, style, text)}\n`).join(''));
}

/** Passes a program's bytes on: as they are to a pipe or a file, and `plain` to a terminal. */
export function rawWriter(stream: NodeJS.WriteStream): (bytes: Buffer) => Promise<void> {
  const decoder = new TextDecoder();
  return (bytes) => written(stream, stream.isTTY ? plain(decoder.decode(bytes, { stream: true })) : bytes);
}

/** JSON that is `plain` already: JSON.stringify leaves some controls as they are, and terminals obey them. */
export function jsonText(value: unknown, indent = 0): string {
  const escaped = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(value, null, indent).replace(CONTROLS, escaped);
}

export function printJson(value: unknown): void {
  process.stdout.write(`${jsonText(value, 2)}\n`);
}

/** Rows as aligned columns. */
export function columns(rows: string[][]): string {
  const widths = rows[0]?.map((_, index) => Math.max(...rows.map((row) => row[index]?.length ?? 0))) ?? [];
  return rows
    .map((row) =>
      row
        .map((cell, index) => cell.padEnd(widths[index] ?? 0))
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
}
