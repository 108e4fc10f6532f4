import { type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import { RalphError } from '../../../loop/errors.js';
import type { Edit } from '../../edits.js';

/** An object's values by key, in lower case and without `_`, `-` or spaces: `userStories` is `user_stories`. */
export type Fields = Map<string, Node>;

/** Allows comments and trailing commas. Undefined for a file with no value in it. */
export function parseJson(file: string, text: string, firstLine = 1): Node | undefined {
  const errors: ParseError[] = [];
  let root: Node | undefined;
  try {
    // A space in place of the BOM keeps every offset.
    root = parseTree(text.replace(/^\uFEFF/, ' '), errors, { allowTrailingComma: true, allowEmptyContent: true });
  } catch (cause) {
    throw new RalphError(`${file}:${firstLine}: the JSON is nested too deeply to be a task list`, { cause });
  }
  const [error] = errors;
  if (!error) return root;
  const what = printParseErrorCode(error.error).replace(/\B[A-Z]/g, ' $&');
  throw new RalphError(
    `${file}:${firstLine - 1 + lineCounter(text)(error.offset)}: not valid JSON (${what.toLowerCase()}); fix that line`,
  );
}

/** Gives the 1-based line of an offset. Offsets must be asked for in rising order. */
export function lineCounter(text: string): (offset: number) => number {
  const lineBreak = text.includes('\n') ? '\n' : '\r';
  let line = 1;
  let next = text.indexOf(lineBreak);
  return (offset) => {
    for (; next >= 0 && next < offset; next = text.indexOf(lineBreak, next + 1)) line++;
    return line;
  };
}

const plainKey = (key: string): string => key.toLowerCase().replace(/[_ -]/g, '');

export function fieldsOf(node: Node): Fields {
  const fields: Fields = new Map();
  for (const property of node.type === 'object' ? (node.children ?? []) : []) {
    const [key, value] = property.children ?? [];
    if (value) fields.set(plainKey(textOf(key)), value);
  }
  return fields;
}

export function firstOf(fields: Fields, keys: string[]): Node | undefined {
  return fields.get(keys.find((key) => fields.has(key)) ?? '');
}

/** The key of a value, as written. */
export function keyOf(value: Node): string {
  return textOf(value.parent?.children?.[0]);
}

/** A string, number or boolean as text; empty for anything else. */
export function textOf(node: Node | undefined): string {
  return node && ['string', 'number', 'boolean'].includes(node.type) ? String(node.value).trim() : '';
}

export function itemsOf(node: Node | undefined): Node[] {
  return node?.type === 'array' ? (node.children ?? []) : [];
}

/** Gives an object's key a value, which is JSON text. A key that is missing is added last, laid out as the others are. */
export function editsToSet(text: string, object: Node, key: string, value: string): Edit[] {
  const old = fieldsOf(object).get(plainKey(key));
  if (old) return [{ start: old.offset, end: old.offset + old.length, text: value }];
  const last = object.children?.at(-1);
  if (!last) return [];
  const before = text.slice(object.offset, last.offset);
  const end = last.offset + last.length;
  return [{ start: end, end, text: `,${before.slice(before.trimEnd().length)}${JSON.stringify(key)}: ${value}` }];
}
