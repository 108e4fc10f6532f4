// Writing on an issue or a merge request, with the commands and mentions that the text sets off.
import { createHash } from 'node:crypto';
import { mentionsIn } from '../repositories.js';
import { merge } from './merging.js';
import { ROLES, type GitLab, type Item, type MergeRequest, type Note, type User } from './state.js';

const FENCE_OR_COMMAND = /^```[^]+?\n```$|^\/(close|reopen|merge)(?: .*)?(?:\n|$)/gim;

function runCommand(gitLab: GitLab, item: Item, user: User, command: string): void {
  if (user.level < ROLES.developer || item.state === 'merged') return;
  if (command !== 'merge') item.state = command === 'close' ? 'closed' : 'opened';
  else if ('sha' in item) merge(gitLab, item as MergeRequest);
}

/** Runs the quick actions in a comment or a description, and returns the text that is stored. */
export function interpret(gitLab: GitLab, item: Item, user: User, text: string): string {
  const stored = text.replaceAll('\r', '').replace(FENCE_OR_COMMAND, (whole, command?: string) => {
    if (command) runCommand(gitLab, item, user, command.toLowerCase());
    return command ? '' : whole;
  });
  if (user.username === 'runner') item.notified.push(...mentionsIn(stored));
  item.updated_at = gitLab.clock.now();
  return stored.trimEnd();
}

function store(gitLab: GitLab, item: Item, author: User, body: string, more: Partial<Note>): Note {
  const id = gitLab.nextId();
  const discussion = createHash('sha1').update(String(id)).digest('hex');
  const created_at = gitLab.clock.now();
  const note = {
    id,
    discussion,
    type: null,
    body,
    author,
    created_at,
    system: false,
    resolved: false,
    path: null,
    ...more,
  };
  item.notes.push(note);
  return note;
}

/** Null if the text was only commands. */
export function addNote(gitLab: GitLab, item: Item, author: User, text: string, more: Partial<Note> = {}): Note | null {
  const body = interpret(gitLab, item, author, text);
  return body ? store(gitLab, item, author, body, more) : null;
}

/** Its author is whoever did the thing. */
export function addSystemNote(gitLab: GitLab, item: Item, author: User, body: string, more: Partial<Note> = {}): void {
  store(gitLab, item, author, body, { ...more, system: true });
}

export function discussionsOf({ notes }: Item): Note[][] {
  const ids = new Set(notes.map(({ discussion }) => discussion));
  return [...ids].map((id) => notes.filter(({ discussion }) => discussion === id));
}
