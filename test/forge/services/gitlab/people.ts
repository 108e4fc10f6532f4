// What people do in GitLab's own pages.
import { addNote, addSystemNote } from './notes.js';
import { ROLES, type GitLab, type Issue, type MergeRequest, type User } from './state.js';

export function changeLabel(gitLab: GitLab, issue: Issue, user: User, action: 'add' | 'remove', name: string): void {
  if (!gitLab.labels.some((label) => label.name === name)) gitLab.labels.push({ id: gitLab.nextId(), name });
  issue.labels = [...issue.labels.filter((each) => each !== name), ...(action === 'add' ? [name] : [])];
  issue.updated_at = gitLab.clock.now();
  issue.labelEvents.push({ id: gitLab.nextId(), action, user, created_at: issue.updated_at, name });
}

/** If a box was ticked, that is all that the note says. */
export function editDescription(gitLab: GitLab, issue: Issue, user: User, description: string): void {
  const tasks = [...description.matchAll(/^- \[x\] (.+)$/gm)].map(([, task]) => task);
  const ticked = tasks.find((task) => issue.description?.includes(`- [ ] ${task}`));
  Object.assign(issue, { description, updated_at: gitLab.clock.now() });
  addSystemNote(
    gitLab,
    issue,
    user,
    ticked ? `marked the checklist item **${ticked}** as completed` : 'changed the description',
  );
}

export function editTitle(gitLab: GitLab, issue: Issue, user: User, title: string): void {
  const [before, after] = [issue.title, title].map((text) => `<code class="idiff">${text}</code>`);
  Object.assign(issue, { title, updated_at: gitLab.clock.now() });
  addSystemNote(gitLab, issue, user, `<p>changed title from ${before} to ${after}</p>`);
}

/** The text is a plain comment. Only a developer's verdict is taken. */
export function review(
  gitLab: GitLab,
  request: MergeRequest,
  user: User,
  verdict: 'approves' | 'objects',
  body = '',
): void {
  addNote(gitLab, request, user, body);
  if (user.level < ROLES.developer) return;
  addSystemNote(gitLab, request, user, verdict === 'objects' ? 'requested changes' : 'approved this merge request');
}

/** Returns what resolves it. */
export function addThread(gitLab: GitLab, request: MergeRequest, user: User, path: string, body: string): () => void {
  const { discussion } = addNote(gitLab, request, user, body, { type: 'DiffNote', path })!;
  return () => {
    for (const note of request.notes) note.resolved ||= note.discussion === discussion;
    addSystemNote(gitLab, request, gitLab.user('maintainer'), 'resolved all threads');
  };
}
