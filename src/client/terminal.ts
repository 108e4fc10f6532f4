// All output goes through here. Results go to stdout and progress to stderr, and no text can steer the terminal.
import { stripVTControlCharacters } from 'node:util';

const CODES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 };
export type Style = keyof typeof CODES;

/** Text from a user, an agent or a program without escape codes or control characters. Line breaks and tabs stay. */
export function plain(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, '');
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

export function printJson(value: unknown): void {
  // JSON leaves the C1 controls as they are, and some terminals obey them.
  const json = JSON.stringify(value, null, 2).replace(
    /[\x7f-\x9f]/g,
    (char) => `\\u00${char.charCodeAt(0).toString(16)}`,
  );
  process.stdout.write(`${json}\n`);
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
