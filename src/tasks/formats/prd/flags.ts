import type { Node } from 'jsonc-parser';
import type { Edit } from '../../edits.js';
import { type State, stateOfWord, wordFor } from '../../status.js';
import { editsToSet, type Fields, fieldsOf, itemsOf, keyOf, textOf } from './json.js';

const BOOLEAN_KEYS =
  'passes passed pass passing done isdone complete completed iscomplete iscompleted finished implemented'.split(' ');
const WORD_KEYS = ['status', 'state'];
export const FLAG_KEYS = [...BOOLEAN_KEYS, ...WORD_KEYS];
const STEP_KEYS = ['steps', 'subtasks', 'tasks', 'acceptancecriteria', 'criteria'];

/** The values that say whether a story is done. The first one decides. */
export function flagsOf(fields: Fields): Node[] {
  return FLAG_KEYS.flatMap((key) => fields.get(key) ?? []).filter(({ type }) => type !== 'array' && type !== 'object');
}

export function stepFlagsOf(fields: Fields): Node[] {
  return STEP_KEYS.flatMap((key) => itemsOf(fields.get(key))).flatMap((step) => flagsOf(fieldsOf(step)));
}

export function stateOfFlag(flag: Node | undefined): State {
  const text = textOf(flag).replace(/^[^\p{L}\d]+(?=\p{L})/u, '');
  if (flag && !isWord(flag) && /^(?:1$|\d{4}-\d\d-\d\d)/.test(text)) return 'done';
  return /^[✅✓✔]\uFE0F?$/u.test(text) ? 'done' : stateOfWord(text);
}

function isWord(flag: Node): boolean {
  return WORD_KEYS.includes(keyOf(flag).toLowerCase());
}

/** How the other stories of a file give their status, so that an edit can look like them. */
export interface Habit {
  flag: Node | undefined;
  doneWord: string | undefined;
  openWord: string | undefined;
}

export function habitOf(stories: Fields[]): Habit {
  const flags = stories.flatMap(flagsOf);
  const words = flags.filter((flag) => isWord(flag) && flag.type === 'string');
  return {
    flag: flags[0],
    doneWord: words.filter((flag) => stateOfFlag(flag) === 'done').map(textOf)[0],
    openWord: words.map(textOf).find((word) => /^(?:open|pending|to.?do|not.started)$/i.test(word)),
  };
}

/** The JSON text that a flag like this one gets for a verdict. */
export function valueFor(flag: Node | undefined, done: boolean, habit: Habit): string {
  if (flag?.type === 'number') return done ? '1' : '0';
  if (!flag || (flag.type !== 'string' && !(flag.type === 'null' && isWord(flag)))) return String(done);
  if (!isWord(flag)) return JSON.stringify(/^(?:yes|no)$/i.test(textOf(flag)) ? (done ? 'yes' : 'no') : String(done));
  return JSON.stringify((done ? habit.doneWord : habit.openWord) ?? wordFor(done, textOf(flag) || 'done'));
}

export function editsToMark(text: string, story: Node, done: boolean, habit: Habit): Edit[] {
  const fields = fieldsOf(story);
  const flags = flagsOf(fields);
  const edits = [...flags, ...stepFlagsOf(fields)]
    .filter((flag) => (stateOfFlag(flag) === 'done') !== done)
    .map((flag) => ({ start: flag.offset, end: flag.offset + flag.length, text: valueFor(flag, done, habit) }));
  if (flags.length > 0 || !done) return edits;
  const key = habit.flag ? keyOf(habit.flag) : 'passes';
  return [...edits, ...editsToSet(text, story, key, valueFor(habit.flag, true, habit))];
}
