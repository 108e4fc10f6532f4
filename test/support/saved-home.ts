// Folders packed into one file, with every path of the machine that made them replaced by a name.
import { chmodSync, lstatSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';

export interface SavedHome {
  /** By project, its loop and how many calls it had made. */
  loops: Record<string, { workflowId: string; calls: number }>;
  /** A folder has no content. */
  entries: { path: string; mode: number; content?: string }[];
}

type Places = Record<string, string>;

const LEFT_OUT = /\.(log|sample|keeper)$|\/runtime\/(lock|down|.*\.pid|(ports|ready|install)\.json)|\/workers\b/;
const isBinary = (path: string) => /temporal\.db|\/objects\/|\/index$/.test(path);

/** Packs the folders of `packed`, and puts names in place of their paths and those of `others`. */
export function packHome(file: string, loops: SavedHome['loops'], packed: Places, others: Places): void {
  const named = (text: string) =>
    Object.entries({ ...packed, ...others }).reduce((all, [name, path]) => all.replaceAll(path, `@${name}@`), text);
  const entries = Object.values(packed)
    .flatMap((dir) => readdirSync(dir, { recursive: true, encoding: 'utf8' }).map((name) => join(dir, name)))
    .filter((path) => !LEFT_OUT.test(path) && !lstatSync(path).isSymbolicLink())
    .map((path) => {
      const stats = lstatSync(path);
      const content = stats.isFile() ? readFileSync(path, 'latin1') : undefined;
      return { path: named(path), mode: stats.mode, content: isBinary(path) ? content : content && named(content) };
    });
  writeFileSync(file, gzipSync(JSON.stringify({ loops, entries }), { level: 9 }));
}

export const readHome = (file: string): SavedHome => JSON.parse(gunzipSync(readFileSync(file)).toString());

export function unpackHome({ entries }: SavedHome, places: Places): void {
  const placed = (text: string) => text.replace(/@([\w-]+)@/g, (whole, name) => places[name] ?? whole);
  for (const { path, mode, content } of entries) {
    mkdirSync(content === undefined ? placed(path) : dirname(placed(path)), { recursive: true });
    if (content !== undefined) writeFileSync(placed(path), isBinary(path) ? content : placed(content), 'latin1');
    chmodSync(placed(path), mode);
  }
}
