// What GitHub's issues and pull requests share: queries on a repository, comments, and who may write.
import { addressOf } from '../address.js';
import { markIn, NOBODY, type Comment, type Person } from '../comment.js';
import type { Site } from '../forge.js';
import { ifRefused } from '../refusal.js';
import { mapInTurn, remembered } from '../remember.js';
import { Gh } from './gh.js';

export type Actor = { login: string; __typename: string } | null;
export const ACTOR = '{ login __typename }';

export interface CommentNode {
  id: string;
  body: string;
  createdAt: string;
  author: Actor;
  authorAssociation: string;
  viewerDidAuthor: boolean;
  isMinimized: boolean;
  /** Only a review says this. */
  authorCanPushToRepository?: boolean;
}
export const COMMENT = `id body createdAt isMinimized viewerDidAuthor authorAssociation author ${ACTOR}`;

export class GitHubApi {
  readonly gh: Gh;

  constructor(readonly site: Site) {
    this.gh = new Gh(site);
  }

  /** `declared` names the variables that `fields` uses. */
  async query<T>(declared: string, fields: string, variables: object): Promise<T> {
    const [owner, name] = addressOf(this.site.url)?.path.split('/') ?? [];
    const query = `query($owner: String!, $name: String! ${declared}) { repository(owner: $owner, name: $name) { ${fields} } }`;
    return (await this.gh.graphql<{ repository: T }>(query, { owner, name, ...variables })).repository;
  }

  async mutate(name: string, input: object): Promise<void> {
    const type = `${name.charAt(0).toUpperCase()}${name.slice(1)}Input`;
    await this.gh.graphql(`mutation($input: ${type}!) { ${name}(input: $input) { clientMutationId } }`, { input });
  }

  /** `otherwise` counts where GitHub will not say who may write. */
  async personOf(actor: Actor, otherwise = false): Promise<Person> {
    if (!actor) return NOBODY;
    const person = { name: actor.login, isUs: false };
    // An app may have the name of a person.
    if (actor.__typename !== 'User') return { ...person, role: actor.__typename === 'Bot' ? 'bot' : 'other' };
    return { ...person, role: ((await this.canWrite(actor.login)) ?? otherwise) ? 'writer' : 'other' };
  }

  async commentOf(node: CommentNode): Promise<Comment> {
    const { id, body, createdAt, author, viewerDidAuthor, authorAssociation, authorCanPushToRepository } = node;
    const seemsWriter = viewerDidAuthor || authorCanPushToRepository === true || authorAssociation === 'OWNER';
    // Hiding a comment withdraws it. Ours stay, since they record what has been done.
    const isWithdrawn = node.isMinimized && markIn(node) === null;
    const person = await this.personOf(author, seemsWriter);
    return { id, body: isWithdrawn ? '' : body, at: createdAt, author: { ...person, isUs: viewerDidAuthor } };
  }

  commentsOf(nodes: CommentNode[]): Promise<Comment[]> {
    return mapInTurn(nodes, (node) => this.commentOf(node));
  }

  /**
   * The permission is asked for, since a person's association with the repository says little about it. Only a caller
   * who can push is told, so from a fork this is null.
   */
  private canWrite(login: string): Promise<boolean | null> {
    return remembered(`${this.site.url} ${this.site.dir} ${login}`, () =>
      this.gh
        .rest('GET', `collaborators/${login}/permission`)
        .then((answer) => ['admin', 'write'].includes((JSON.parse(answer) as { permission: string }).permission))
        .catch(ifRefused(false, 404))
        .catch(ifRefused(null, 403)),
    );
  }
}
