// The GitHub CLI, which holds the login and knows the hosts.
import { execa } from 'execa';
import { RalphError } from '../../loop/errors.js';

const TIMEOUT_MS = 120_000;
const RATE_LIMIT = /rate limit|abuse detection|submitted too quickly|HTTP 429/i;
const OUTAGE =
  /HTTP 5\d\d|error connecting|dial (tcp|unix)|timeout|timed out|connection re|\bEOF\b|something went wrong/i;

/** An outage or a rate limit. `waitMs` is what the server asked for, else 0. */
export class ForgeAway extends RalphError {
  constructor(
    message: string,
    readonly waitMs = 0,
  ) {
    super(message);
  }
}

export interface Page<T> {
  nodes: T[];
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
}

export const PAGE_INFO = 'pageInfo { hasNextPage endCursor }';

/** Every node of a list. `first` is its first page, where another query brought that along. */
export async function allPages<T>(read: (after: string | null) => Promise<Page<T>>, first?: Page<T>): Promise<T[]> {
  let page = first ?? (await read(null));
  const nodes = [...page.nodes];
  while (page.pageInfo.hasNextPage) nodes.push(...(page = await read(page.pageInfo.endCursor)).nodes);
  return nodes;
}

function askedWaitMs(response: string): number {
  const header = (name: string): number => Number(new RegExp(`^${name}: (\\d+)`, 'im').exec(response)?.[1]);
  const untilResetMs = header('x-ratelimit-remaining') === 0 ? header('x-ratelimit-reset') * 1000 - Date.now() : 0;
  return Math.max(0, header('retry-after') * 1000 || untilResetMs || 0);
}

export class Gh {
  private readonly env: NodeJS.ProcessEnv;

  /** `url` is the repository's address. Without it, gh picks one from the remotes of `dir`. */
  constructor(
    private readonly dir: string,
    env: NodeJS.ProcessEnv,
    url = '',
  ) {
    const { host, pathname } = url ? new URL(url) : { host: '', pathname: '' };
    const plain = { GH_PROMPT_DISABLED: '1', NO_COLOR: '1', CLICOLOR_FORCE: undefined, GH_FORCE_TTY: undefined };
    this.env = { ...env, ...plain, ...(url && { GH_HOST: host, GH_REPO: `${host}${pathname}` }) };
  }

  async run(args: string[], input = ''): Promise<string> {
    const options = { cwd: this.dir, env: this.env, extendEnv: false, input, timeout: TIMEOUT_MS, reject: false };
    const { failed, timedOut, stdout, stderr, shortMessage } = await execa('gh', args, options);
    if (!failed) return stdout.trim();
    const message = `gh ${args[0]} ${args[1]} failed: ${stderr || shortMessage}`;
    if (RATE_LIMIT.test(stderr)) throw new ForgeAway(message, askedWaitMs(stdout));
    throw timedOut || OUTAGE.test(stderr) ? new ForgeAway(message) : new RalphError(message);
  }

  /** A REST call under the repository. Returns the response's body. */
  rest(method: string, path: string, body?: object): Promise<string> {
    return this.api([`repos/{owner}/{repo}/${path}`, '--method', method], body);
  }

  async graphql<T>(query: string, variables: object): Promise<T> {
    return (JSON.parse(await this.api(['graphql'], { query, variables })) as { data: T }).data;
  }

  private async api(args: string[], body?: object): Promise<string> {
    const input = body ? ['--input', '-'] : [];
    const response = await this.run(['api', ...args, '--include', ...input], body && JSON.stringify(body));
    return /\r?\n\r?\n([^]*)/.exec(response)?.[1] ?? '';
  }
}
