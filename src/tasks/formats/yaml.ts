import { createRequire } from 'node:module';
import type * as Yaml from 'yaml';
import type { Document, Node, YAMLMap } from 'yaml';
import { RalphError } from '../../loop/errors.js';
import type { Edit } from '../edits.js';
import { type Fields, fieldsOf, lineCounter, parseJson } from './prd/json.js';

let library: typeof Yaml | undefined;

/** Loaded on first use: `tasks` would otherwise pay for it on every other kind of plan. */
export const yaml = (): typeof Yaml => (library ??= createRequire(import.meta.url)('yaml') as typeof Yaml);

/** Every offset is that of the text. Throws a RalphError naming file and line. */
export function parseYaml(file: string, text: string): Document {
  // Looking for repeated keys takes quadratic time.
  const document = yaml().parseDocument(text.replace(/\r(?!\n)/g, '\n'), { uniqueKeys: false, prettyErrors: false });
  const [error] = document.errors;
  if (!error) return document;
  throw new RalphError(`${file}:${lineCounter(text)(error.pos[0])}: not valid YAML (${error.message}); fix that line`);
}

/** A mapping's values, as those of a JSON object would be read. */
export function fieldsOfMap(file: string, line: number, map: Node, document: Document): Fields {
  try {
    const root = parseJson(file, JSON.stringify(map.toJS(document)));
    return root ? fieldsOf(root) : new Map<string, never>();
  } catch (cause) {
    throw new RalphError(`${file}:${line}: the aliases of this entry cannot be resolved; write it out`, { cause });
  }
}

/** Gives a key a value, in the quotes that it had. A key that is missing is added at the end of the mapping. */
export function editToSet(text: string, map: YAMLMap, key: string, value: string): Edit {
  const old = map.get(key, true) as unknown;
  if (yaml().isNode(old) && old.range) {
    const [start, end] = old.range;
    const quote = yaml().isScalar(old) ? (/^["']/.exec(text.slice(start, end))?.[0] ?? '') : '';
    if (start < end) return { start, end, text: quote + value + quote };
    const colon = text.lastIndexOf(':', start) + 1;
    return { start: colon, end: colon, text: ` ${value}` };
  }
  const [first, last] = [map.items[0]?.key, endOfLastValue(map)];
  const start = yaml().isNode(first) ? (first.range?.[0] ?? 0) : 0;
  const valueEnd = text.slice(0, last).trimEnd().length;
  if (map.flow) return { start: valueEnd, end: valueEnd, text: `, ${key}: ${value}` };
  const indent = start - text.slice(0, start).replace(/\r/g, '\n').lastIndexOf('\n') - 1;
  const end = valueEnd + text.slice(valueEnd).search(/[\r\n]|$/);
  return { start: end, end, text: `${/\r\n?|\n/.exec(text)?.[0] ?? '\n'}${' '.repeat(indent)}${key}: ${value}` };
}

function endOfLastValue(map: YAMLMap): number {
  const { key, value } = map.items.at(-1) ?? {};
  if (yaml().isMap(value) && !value.flow) return endOfLastValue(value);
  return [value, key].find(yaml().isNode)?.range?.[1] ?? 0;
}
