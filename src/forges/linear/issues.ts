import { RalphError } from '../../loop/errors.js';
import { markdownOf, markText, type Note } from '../comment.js';
import { issueKeyOf } from '../issue-ids.js';
import { allPages, PAGE_INFO, type Page } from '../pages.js';
import { explained, Refusal } from '../refusal.js';
import type { Issue, Tracker } from '../tracker.js';
import { LINEAR, LinearApi } from './api.js';
import { blocks, ENDED, readIssue, RELATION, type Relation } from './read-issue.js';

interface ListedNode {
  identifier: string;
  createdAt: string;
  updatedAt: string;
  /** From 1, urgent, to 4, low. 0 is none. */
  priority: number;
  inverseRelations: { nodes: Relation[] };
}

interface States {
  id: string;
  state: { type: string };
  team: { states: { nodes: { id: string; type: string; position: number }[] } };
}

const NO_PRIORITY = 5;
const NO_ISSUE = '00000000-0000-4000-8000-000000000000';
/** Each relation that an issue could have counts against the rate limit, so the list looks at only a few. */
const LIST = `query($filter: IssueFilter, $after: String) { issues(filter: $filter, first: 100, after: $after) {
  ${PAGE_INFO} nodes { identifier createdAt updatedAt priority inverseRelations(first: 3) { nodes ${RELATION} } } } }`;
const STATES = `query($id: String!) { issue(id: $id) {
  id state { type } team { states(first: 100) { nodes { id type position } } } } }`;

export class LinearTracker implements Tracker {
  readonly name = LINEAR;
  private readonly api: LinearApi;

  constructor(env: NodeJS.ProcessEnv) {
    this.api = new LinearApi(env);
  }

  /** A key does not tell its scopes. A change to an issue that does not exist is refused for its scope first. */
  async checkAccess(): Promise<void> {
    await this.api.ask('{ viewer { id } }').catch(explained('LINEAR_API_KEY is not accepted.'));
    await this.update(NO_ISSUE, {}).catch((error: unknown) => {
      if (!(error instanceof Refusal)) throw error;
      if (/scope/i.test(error.message))
        throw new RalphError(`LINEAR_API_KEY needs the permission Write. ${error.message}`);
    });
  }

  idOf(typed: string): string {
    return issueKeyOf(typed);
  }

  async list(label: string): ReturnType<Tracker['list']> {
    const filter = { labels: { some: { name: { eqIgnoreCase: label } } }, state: { type: { nin: ENDED } } };
    const nodes = await allPages(
      async (after) => (await this.api.ask<{ issues: Page<ListedNode> }>(LIST, { filter, after })).issues,
    );
    const issues = nodes.map((node) => ({
      id: node.identifier,
      createdAt: node.createdAt,
      updatedAt: node.updatedAt,
      priority: node.priority || NO_PRIORITY,
      isBlocked: node.inverseRelations.nodes.some(blocks),
    }));
    return { issues, requests: 1 + Math.floor(issues.length / 100) };
  }

  read(id: string): Promise<Issue> {
    return readIssue(this.api, id);
  }

  /** Linear keeps no HTML comments, and it turns the address of a profile into a mention. */
  async comment(id: string, note: Note, replaces: string | null): Promise<void> {
    const body = markdownOf(note, `\`${markText(note.mark)}\`\n`).replace(/linear\.app\//gi, 'linear.\u200bapp/');
    if (replaces)
      return this.api.mutate('commentUpdate', '$id: String!, $input: CommentUpdateInput!', {
        id: replaces,
        input: { body },
      });
    return this.api.mutate('commentCreate', '$input: CommentCreateInput!', { input: { issueId: id, body } });
  }

  claim(id: string): Promise<void> {
    return this.move(id, 'started');
  }

  /** An issue has one attachment for each address, so a second request only updates it. */
  link(id: string, url: string): Promise<void> {
    const input = { issueId: id, url, title: 'Pull request' };
    return this.api.mutate('attachmentCreate', '$input: AttachmentCreateInput!', { input });
  }

  finish(id: string): Promise<void> {
    return this.move(id, 'completed');
  }

  referenceTo(id: string): string {
    return id;
  }

  commentCommand(): null {
    return null;
  }

  /** To the team's first state of that type, unless the issue has come that far already. */
  private async move(id: string, type: string): Promise<void> {
    const { issue } = await this.api.ask<{ issue: States }>(STATES, { id });
    if ([type, ...ENDED].includes(issue.state.type)) return;
    const [state] = issue.team.states.nodes
      .filter((each) => each.type === type)
      .toSorted((a, b) => a.position - b.position);
    if (!state) throw new RalphError(`The team of ${id} has no state of the type ${type}.`);
    await this.update(issue.id, { stateId: state.id });
  }

  private update(id: string, input: object): Promise<void> {
    return this.api.mutate('issueUpdate', '$id: String!, $input: IssueUpdateInput!', { id, input });
  }
}
