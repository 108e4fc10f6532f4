// How GitLab shows things and pages through them.
import type { Answer } from '../loopback.js';
import { digits } from '../routes.js';
import { PROJECT, type GitLab, type Item, type Note, type User } from './state.js';

export const PAGING = { page: digits.optional(), per_page: digits.optional() };

export function pageOf(all: unknown[], { page = 1, per_page = 20 }: { page?: number; per_page?: number }): Answer {
  const size = Math.min(per_page, 100);
  const headers = {
    'x-page': String(page),
    'x-per-page': String(size),
    'x-next-page': page * size < all.length ? String(page + 1) : '',
    'x-total': String(all.length),
  };
  return [200, all.slice((page - 1) * size, page * size), headers];
}

/** It does not say whether the user is a bot. */
export const userShape = ({ id, username }: User) => ({ id, username, name: username.toUpperCase(), state: 'active' });

export const isResolvable = ({ type, system }: Note): boolean => type !== null && !system;

export function noteShape(note: Note) {
  const { id, type, body, author, created_at, system, resolved, path } = note;
  return {
    id,
    type,
    body,
    created_at,
    system,
    author: userShape(author),
    resolvable: isResolvable(note),
    ...(isResolvable(note) && { resolved }),
    ...(path && { position: { position_type: 'text', old_path: path, new_path: path, old_line: null, new_line: 1 } }),
  };
}

export function itemShape(gitLab: GitLab, item: Item, kind: 'issues' | 'merge_requests') {
  const { id, iid, title, description, state, labels, created_at, updated_at } = item;
  return {
    id,
    iid,
    title,
    description,
    state,
    labels,
    created_at,
    updated_at,
    project_id: PROJECT.id,
    author: userShape(item.author),
    web_url: `${gitLab.server.origin}/${PROJECT.path}/-/${kind}/${iid}`,
  };
}
