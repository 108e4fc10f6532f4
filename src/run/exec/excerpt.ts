import { stripVTControlCharacters } from 'node:util';
import { sizeOf } from '../../host/files.js';
import { LineReader } from '../../host/lines.js';
import { clip } from '../../loop/format.js';

const TELLING =
  /\b(fail(ed|ure|ing|s)?|\w*error|panic(ked)?|\w*exception|traceback|assert\w*|expected|not ok)\b|[✕✗✖●]/i;
const LINE_CHARS = 400;
const LINES_AFTER_A_FAILURE = 6;
const BUDGET = { head: 1000, failures: 5000, tail: 3000 };

/** Keeps the start, the first failures with the lines after them, and the end of any amount of output. */
class Excerpt {
  private readonly early: [number, string][] = [];
  private readonly tail: [number, string][] = [];
  private readonly left = { ...BUDGET };
  private count = 0;
  private following = 0;

  add(raw: string): void {
    const line = clip(stripVTControlCharacters(raw.slice(0, 4 * LINE_CHARS)).replace(/[\0\r]/g, ''), LINE_CHARS);
    const entry: [number, string] = [this.count++, line];
    const size = line.length + 1;
    this.following = this.left.failures > 0 && TELLING.test(line) ? LINES_AFTER_A_FAILURE + 1 : this.following;
    const part = this.left.head > 0 ? 'head' : this.following > 0 && this.left.failures > 0 ? 'failures' : null;
    this.following = Math.max(0, this.following - 1);
    if (part) {
      this.left[part] -= size;
      this.early.push(entry);
      return;
    }
    this.tail.push(entry);
    for (this.left.tail -= size; this.left.tail < 0;) this.left.tail += (this.tail.shift()?.[1].length ?? 0) + 1;
  }

  toString(): string {
    const kept = [...this.early, ...this.tail].sort(([a], [b]) => a - b);
    const lines = kept.flatMap(([number, line], index) => {
      const gap = number - (kept[index - 1]?.[0] ?? -1) - 1;
      return gap > 0 ? [`[${gap} lines left out]`, line] : line;
    });
    return lines.join('\n').trim();
  }
}

export async function excerptOf(paths: string[]): Promise<string> {
  const parts: string[] = [];
  for (const path of paths.filter((each) => sizeOf(each) > 0)) {
    const excerpt = new Excerpt();
    await new LineReader(path, (line) => excerpt.add(line)).finish();
    parts.push(excerpt.toString());
  }
  return parts.join('\n');
}
