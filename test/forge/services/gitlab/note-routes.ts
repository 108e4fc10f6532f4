import { z } from 'zod';
import type { Answer } from '../loopback.js';
import { addNote, discussionsOf, interpret } from './notes.js';
import { noteShape, pageOf, PAGING } from './shapes.js';
import { found, refusal, type GitLab, type Note } from './state.js';

const TEXT = { body: z.string().min(1).max(1_000_000) };
const LIST = { ...PAGING, order_by: z.literal('created_at').optional(), sort: z.enum(['asc', 'desc']).default('desc') };

const created = (note: Note | null): Answer => (note ? [201, noteShape(note)] : [202, { commands_changes: {} }]);

export function addNoteRoutes(gitLab: GitLab): void {
  const { routes, server } = gitLab;

  routes.add('GET /projects/:project/issues/:iid/notes', LIST, (query, { project, iid }) => {
    const notes = gitLab.issue(iid, project).notes.map(noteShape);
    return pageOf(query.sort === 'asc' ? notes : notes.reverse(), query);
  });

  routes.add('POST /projects/:project/issues/:iid/notes', TEXT, ({ body }, { project, iid }, { user }) =>
    server.change('comment', () => created(addNote(gitLab, gitLab.issue(iid, project), user, body))),
  );

  routes.add('PUT /projects/:project/issues/:iid/notes/:id', TEXT, ({ body }, { project, iid, id }, { user }) => {
    const issue = gitLab.issue(iid, project);
    const note = found(issue.notes.find((each) => String(each.id) === id));
    if (note.author !== user || note.system) throw refusal(403, '403 Forbidden');
    return server.change('editComment', () => {
      note.body = interpret(gitLab, issue, user, body);
      return [200, noteShape(note)];
    });
  });

  routes.add('GET /projects/:project/merge_requests/:iid/discussions', PAGING, (query, { project, iid }) => {
    const discussions = discussionsOf(gitLab.request(iid, project)).map((notes) => ({
      id: notes[0].discussion,
      individual_note: notes[0].type === null,
      notes: notes.map(noteShape),
    }));
    return pageOf(discussions, query);
  });

  routes.add('POST /projects/:project/merge_requests/:iid/notes', TEXT, ({ body }, { project, iid }, { user }) =>
    server.change('reply', () => created(addNote(gitLab, gitLab.request(iid, project), user, body))),
  );

  routes.add(
    'POST /projects/:project/merge_requests/:iid/discussions/:id/notes',
    TEXT,
    ({ body }, { project, iid, id }, { user }) => {
      const request = gitLab.request(iid, project);
      const first = found(
        request.notes.find(({ discussion }) => discussion === id),
        'Discussion',
      );
      if (first.system) throw refusal(400, '400 Bad request');
      // A reply turns a plain comment into a thread.
      first.type ??= 'DiscussionNote';
      const { discussion, type, path, resolved } = first;
      return server.change('reply', () =>
        created(addNote(gitLab, request, user, body, { discussion, type, path, resolved })),
      );
    },
  );
}
