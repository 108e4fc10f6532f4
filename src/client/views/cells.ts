// Lays text out in a terminal's cells, of which an emoji or a Chinese character takes two.
import stringWidth from 'string-width';
import { plain } from '../terminal.js';
import type { Line } from './status-text.js';

/** One line of the screen, as pieces with a style each. */
export type Row = Line[];

const HANGING = '   ';
const graphemes = new Intl.Segmenter();

export const widthOf = (row: Row): number => stringWidth(row.map(([text]) => text).join(''));

/** Text cut to a number of terminal cells. */
export function cut(text: string, cells: number): string {
  if (stringWidth(text) <= cells) return text;
  let [kept, used] = ['', 1];
  for (const { segment } of graphemes.segment(text)) {
    if ((used += stringWidth(segment)) > cells) break;
    kept += segment;
  }
  return cells > 0 ? `${kept}…` : '';
}

export function fit(row: Row, cells: number): Row {
  let left = cells;
  return row.map(([text, style]): Line => {
    const shown = cut(text, left);
    left = shown === text ? left - stringWidth(text) : 0;
    return [shown, style];
  });
}

/** Fills lines with as many parts as each holds. */
export function flow(parts: string[], separator: string, cells: number): string[] {
  const lines: string[] = [];
  for (const part of parts) {
    const longer = lines.length > 0 && `${lines.at(-1)}${separator}${part}`;
    if (longer && stringWidth(longer) <= cells) lines[lines.length - 1] = longer;
    else lines.push(part);
  }
  return lines;
}

/** Breaks a line between words, and indents what follows. */
export function wrap([text, style]: Line, cells: number): Line[] {
  const line = plain(text);
  if (stringWidth(line) <= cells) return [[line, style]];
  const lead = /^ */.exec(line)?.[0] ?? '';
  // A figure stays whole where it fits.
  const separator = line.includes(' · ') ? ' · ' : ' ';
  const [first, ...rest] = flow(line.slice(lead.length).split(separator), separator, cells - HANGING.length);
  return [[lead + first, style], ...rest.map((each): Line => [HANGING + each, style])];
}
