import type { Node } from 'jsonc-parser';
import type { Draft, Statement } from '../../assemble.js';
import { commandsInVerify } from '../../checks/verify.js';
import { holdOf } from '../../status.js';
import type { Task } from '../../types.js';
import { holdInTitle, isTestsFirst, modelNamed } from '../../read-title.js';
import { FLAG_KEYS, flagsOf, stateOfFlag } from './flags.js';
import { type Fields, fieldsOf, firstOf, itemsOf, keyOf, textOf } from './json.js';

export interface Story {
  node: Node;
  fields: Fields;
  /** The name of the phase or epic that holds it. */
  group: string;
}

export interface Lists {
  stories: Story[];
  /** Entries of a task list that are not objects, and so have nowhere to keep a status. */
  bare: Node[];
  /** Whether the file has a task list at all, even an empty one. */
  found: boolean;
}

const STORY_KEYS = ['stories', 'userstories'];
const LIST_KEYS = [...STORY_KEYS, 'tasks'];
const OTHER_LIST_KEY = /(?:stories|tasks|features|items|todos|issues|bugs|fixes|requirements|backlog)$/;
const GROUP_KEYS = ['phases', 'epics'];
const ID_KEYS = ['id', 'storyid', 'taskid', 'key'];
const TITLE_KEYS = ['title', 'name', 'summary', 'task', 'story', 'feature', 'description', 'desc', 'text', 'content'];
const DEPENDENCY_KEYS = ['dependson', 'dependencies', 'depends', 'deps', 'blockedby', 'requires', 'prerequisites'];
const NOT_DETAILS = new Set([...ID_KEYS, ...FLAG_KEYS, ...DEPENDENCY_KEYS, 'priority', 'hitl', 'started']);
const MAX_DEPTH = 6;

/** Finds the stories wherever they are kept: at the top, under a wrapper, or in phases and epics. */
export function findStories(root: Node): Lists {
  const lists: Lists = { stories: [], bare: [], found: false };
  const visit = (node: Node, key: string, group: string, depth: number): void => {
    if (depth > MAX_DEPTH) return;
    for (const [name, value] of fieldsOf(node)) visit(value, name, group, depth + 1);
    if (node.type !== 'array') return;

    const entries = itemsOf(node).map((item) => ({ node: item, fields: fieldsOf(item), group }));
    // Beside a list of stories, phases only describe it.
    const owner = node.parent?.parent;
    const isGroups = GROUP_KEYS.includes(key) && !(owner && holdsStories(fieldsOf(owner)));
    const mayBeList = isGroups || OTHER_LIST_KEY.test(key);
    const isList =
      LIST_KEYS.includes(key) ||
      entries.some(({ fields }) => fields.has('passes') || (mayBeList && flagsOf(fields).length > 0));
    lists.found ||= isList && (entries.length > 0 || depth < 3);
    for (const entry of entries) {
      // The `tasks` of a story that has its own verdict are its steps.
      if (holdsStories(entry.fields, entry.fields.has('passes') ? STORY_KEYS : LIST_KEYS)) {
        visit(entry.node, '', textOf(firstOf(entry.fields, [...TITLE_KEYS, ...ID_KEYS])), depth + 1);
      } else if (isList && entry.node.type !== 'object') lists.bare.push(entry.node);
      else if (isList && entry.fields.size > 0) lists.stories.push(entry);
    }
  };
  visit(root, 'tasks', '', 0);
  return lists;
}

function holdsStories(fields: Fields, keys = LIST_KEYS): boolean {
  return keys.some((name) => itemsOf(fields.get(name))[0]?.type === 'object');
}

export function draftOf({ fields, group }: Omit<Story, 'node'>, line: number): Draft {
  const ownId = textOf(firstOf(fields, ID_KEYS)) || null;
  const titleNode = TITLE_KEYS.map((key) => fields.get(key)).find((node) => textOf(node) !== '');
  const [firstLine = '', ...more] = textOf(titleNode).split(/[\r\n]+/);
  const title = firstLine || (ownId ?? '');
  const done = stateOfFlag(flagsOf(fields)[0]) === 'done';
  const phase = textOf(fields.get('phase'));
  const details = [...fields].flatMap(([key, value]) =>
    value === titleNode || NOT_DETAILS.has(key) ? [] : describe(key, value),
  );
  return {
    ownId,
    title,
    details: [...more, ...details].join('\n'),
    line,
    done,
    hold: done ? null : holdOfStory(fields, title),
    section: /^\d/.test(phase) ? `Phase ${phase}` : phase || group,
    parallel: false,
    testsFirst: isTestsFirst(title, [...more, ...details]),
    verify: [
      ...textsOf(firstOf(fields, ['verifycommands', 'verifycommand'])),
      ...textsOf(fields.get('verify')).flatMap(commandsInVerify),
    ],
    model: modelNamed(textOf(fields.get('model'))),
    statements: DEPENDENCY_KEYS.flatMap((key) => statementsOf(key, fields.get(key))),
  };
}

function textsOf(value: Node | undefined): string[] {
  return (value?.type === 'string' ? [value] : itemsOf(value)).map(textOf).filter(Boolean);
}

function holdOfStory(fields: Fields, title: string): Task['hold'] {
  const says = (...keys: string[]): boolean => keys.some((key) => /^(?:true|yes)$/i.test(textOf(fields.get(key))));
  if (says('optional', 'skip', 'skipped')) return 'optional';
  if (says('hitl', 'manual', 'needshuman', 'requireshuman') || /^hitl$/i.test(textOf(fields.get('type'))))
    return 'manual';
  if (says('blocked')) return 'blocked';
  return (
    flagsOf(fields)
      .map((flag) => holdOf(stateOfFlag(flag)))
      .find(Boolean) ?? holdInTitle(title)
  );
}

function statementsOf(key: string, value: Node | undefined): Statement[] {
  if (!value) return [];
  const names = (value.type === 'array' ? itemsOf(value) : [value]).map(
    (item) => textOf(item) || textOf(firstOf(fieldsOf(item), ID_KEYS)),
  );
  return (names.length > 0 ? names : ['none']).map((text) => ({
    text,
    kind: key === 'blockedby' ? 'blocked' : 'depends',
  }));
}

function describe(key: string, value: Node): string[] {
  if (value.type === 'array') {
    const items = itemsOf(value).map(inline).filter(Boolean);
    return items.length > 0 ? [`${keyOf(value)}:`, ...items.map((item) => `- ${item}`)] : [];
  }
  const text = inline(value);
  return text ? [key === 'description' ? text : `${keyOf(value)}: ${text}`] : [];
}

/** A value on one line. Flags are left out, so that the details are the same whatever the verdict. */
function inline(node: Node): string {
  if (node.type === 'array') return itemsOf(node).map(inline).join(', ');
  const fields = [...fieldsOf(node)].filter(([key]) => !FLAG_KEYS.includes(key));
  const parts = fields.map(([key, value]) => (TITLE_KEYS.includes(key) ? '' : `${keyOf(value)}: `) + inline(value));
  return textOf(node) || parts.join('; ');
}
