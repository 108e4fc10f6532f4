// What GitHub's issues and pull requests share: queries on a repository, comments, and who may write.
import { messageOf } from '../../loop/errors.js';
import type { Gh } from './gh.js';
import { slugOf } from './target.js';
import type { Remark } from './tracker.js';

export type Actor = { login: string; __typename: string } | null;
export const ACTOR = '{ login __typename }';

export interface Comment {
  id: string;
  body: string;
  author: Actor;
  viewerDidAuthor: boolean;
}
export const COMMENT = `id body viewerDidAuthor author ${ACTOR}`;

const ACCESS_KEPT_MS = 10 * 60_000;
const access = new Map<string, { canWrite: boolean; untilMs: number }>();

/** Our comments open with a mark, since the login may be a person's own. */
export const markOf = (kind: 'status' | 'reply', about: string): string => `<!-- ralph-client:${kind} ${about} -->`;
export const marked = (kind: string, { body }: Comment): string | undefined =>
  new RegExp(`^<!-- ralph-client:${kind} (\\S*) -->`).exec(body)?.[1];

export class GitHub {
  constructor(
    readonly gh: Gh,
    private readonly url: string,
  ) {}

  /** `declared` names the variables that `fields` uses. */
  async query<T>(declared: string, fields: string, variables: object): Promise<T> {
    const [owner, name] = slugOf(this.url)?.split('/') ?? [];
    const query = `query($owner: String!, $name: String!, ${declared}) { repository(owner: $owner, name: $name) { ${fields} } }`;
    return (await this.gh.graphql<{ repository: T }>(query, { owner, name, ...variables })).repository;
  }

  async mutate(name: string, input: object): Promise<void> {
    const type = `${name.charAt(0).toUpperCase()}${name.slice(1)}Input`;
    await this.gh.graphql(`mutation($input: ${type}!) { ${name}(input: $input) { clientMutationId } }`, { input });
  }

  /** The permission is asked for, since a person's association with the repository says little about it. */
  async canWrite(actor: Actor): Promise<boolean> {
    // An app may have the name of a person.
    if (actor?.__typename !== 'User') return false;
    const key = `${this.url} ${actor.login}`;
    const known = access.get(key);
    if (known && known.untilMs > Date.now()) return known.canWrite;
    const answer = await this.gh.rest('GET', `collaborators/${actor.login}/permission`).catch((error: unknown) => {
      if (messageOf(error).includes('HTTP 404')) return '{}';
      throw error;
    });
    const canWrite = ['admin', 'write'].includes((JSON.parse(answer) as { permission: string }).permission);
    access.set(key, { canWrite, untilMs: Date.now() + ACCESS_KEPT_MS });
    return canWrite;
  }

  /** What people with write access said, without our own comments. */
  async remarksIn(comments: Comment[]): Promise<Remark[]> {
    const remarks: Remark[] = [];
    for (const comment of comments.filter((each) => marked('\\w+', each) === undefined)) {
      const { id, body, author } = comment;
      if (author && body.trim() && (await this.canWrite(author))) remarks.push({ id, body, author: author.login });
    }
    return remarks;
  }
}
