// Users, the project's settings, its members and its branches.
import { z } from 'zod';
import { pageOf, PAGING, userShape } from './shapes.js';
import { found, type GitLab, type User } from './state.js';

const grantsOf = (level: number) => [{ access_level: level, user_id: null, group_id: null }];

export function addProjectRoutes(gitLab: GitLab): void {
  const { routes } = gitLab;
  const userAt = (id: string) => gitLab.users.find((user) => String(user.id) === id);
  const profileOf = (user: User) => ({ ...userShape(user), bot: user.bot });

  routes.add('GET /user', {}, (_, __, { user }) => [200, profileOf(user)]);
  routes.add('GET /users/:id', {}, (_, { id }) => [200, profileOf(found(userAt(id), 'User'))]);

  routes.add('GET /projects/:project', {}, (_, { project }) => {
    const { id, path } = gitLab.project(project);
    return [200, { id, path_with_namespace: path, default_branch: 'main', ...gitLab.settings }];
  });

  routes.add('GET /projects/:project/members/all/:id', {}, (_, { id }) => {
    const member = found(userAt(id)?.level ? userAt(id) : undefined);
    return [200, { ...userShape(member), access_level: member.level }];
  });

  routes.add('GET /projects/:project/labels', { ...PAGING, search: z.string().optional() }, (query) => {
    const search = query.search?.toLowerCase() ?? '';
    return pageOf(
      gitLab.labels.filter(({ name }) => name.toLowerCase().includes(search)),
      query,
    );
  });

  routes.add('GET /projects/:project/protected_branches', PAGING, (query) => {
    const shapes = gitLab.protections.map(({ name, push, merge }, index) => ({
      id: index + 1,
      name,
      push_access_levels: grantsOf(push),
      merge_access_levels: grantsOf(merge),
    }));
    return pageOf(shapes, query);
  });

  routes.add('GET /projects/:project/repository/branches/:name', {}, (_, { name }, { user }) => {
    found(gitLab.repositories.git('branch', '--list', name) || undefined, 'Branch');
    return [200, { name, can_push: gitLab.allows(user, 'push', name) }];
  });

  routes.add('GET /projects/:project/repository/commits/:sha', {}, (_, { sha }) => {
    const parents = gitLab.repositories.git('rev-parse', `${sha}^@`);
    return [200, { id: sha, parent_ids: parents.split('\n').filter(Boolean) }];
  });
}
