import { stripVTControlCharacters } from 'node:util';

export const MAX_FINAL_TEXT = 256 * 1024;

/** The start of `text`, copied: V8 keeps a whole string alive for as long as any slice of it. */
export function clip(text: string, length: number): string {
  return text.length <= length ? text : structuredClone(`${text.slice(0, length - 1)}…`);
}

/** The lines that have something on them, without colours or surrounding space. */
export function plainLines(text: string): string[] {
  return stripVTControlCharacters(text)
    .split(/[\r\n]/)
    .map((line) => line.trim())
    .filter(Boolean);
}

/** The end of a text that grows without bound. */
export class Tail {
  private text = '';
  private total = 0;

  constructor(private readonly length: number) {}

  add(more: string): void {
    this.total += more.length;
    this.text += more;
    if (this.text.length > 2 * this.length) this.text = this.text.slice(-this.length);
  }

  get truncated(): boolean {
    return this.total > this.length;
  }

  toString(): string {
    return this.text.slice(-this.length);
  }
}
