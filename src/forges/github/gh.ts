// The GitHub CLI, which holds the login and knows the hosts.
import { execa } from 'execa';
import { ServiceAway } from '../../loop/errors.js';
import type { Site } from '../forge.js';
import { askedWaitMs, Refusal } from '../refusal.js';

export const GITHUB = 'GitHub';

const TIMEOUT_MS = 120_000;
const RATE_LIMIT = /rate limit|abuse detection|submitted too quickly|HTTP 429/i;
const OUTAGE =
  /HTTP 5\d\d|error connecting|dial (tcp|unix)|timeout|timed out|connection re|\bEOF\b|something went wrong/i;
const ESCAPES_FLAG = '--allow-escape-sequences';

const headersIn = (response: string): Map<string, string> =>
  new Map(
    [...response.matchAll(/^([\w-]+): (.*?)\r?$/gm)].map(([, name = '', value = '']) => [name.toLowerCase(), value]),
  );

export class Gh {
  private readonly dir: string;
  private readonly env: NodeJS.ProcessEnv;

  /** With an empty `url`, gh picks a repository from the remotes of `dir`. */
  constructor({ url, dir, env }: Site) {
    const { host, pathname } = url ? new URL(url) : { host: '', pathname: '' };
    const plain = { GH_PROMPT_DISABLED: '1', NO_COLOR: '1', CLICOLOR_FORCE: undefined, GH_FORCE_TTY: undefined };
    this.dir = dir;
    this.env = { ...env, ...plain, ...(url && { GH_HOST: host, GH_REPO: `${host}${pathname}` }) };
  }

  async run(args: string[], input = ''): Promise<string> {
    const options = { cwd: this.dir, env: this.env, extendEnv: false, input, timeout: TIMEOUT_MS, reject: false };
    const { failed, timedOut, stdout, stderr, shortMessage } = await execa('gh', args, options);
    if (!failed) return stdout.trim();
    const message = `gh ${args[0]} ${args[1]} failed: ${stderr || shortMessage}`;
    if (RATE_LIMIT.test(stderr)) throw new ServiceAway(GITHUB, message, askedWaitMs(headersIn(stdout)));
    if (timedOut || OUTAGE.test(stderr)) throw new ServiceAway(GITHUB, message);
    throw new Refusal(message, Number(/HTTP (\d{3})/.exec(stderr)?.[1] ?? 0));
  }

  /** A REST call under the repository. Returns the response's body. */
  rest(method: string, path: string, body?: object): Promise<string> {
    return this.api([`repos/{owner}/{repo}/${path}`, '--method', method], body);
  }

  /** A body that may hold colours. A current gh withholds one unless it gets a flag that older ones do not know. */
  async coloured(path: string): Promise<string> {
    const knowsFlag = (await this.run(['api', '--help'])).includes(ESCAPES_FLAG);
    return this.api([`repos/{owner}/{repo}/${path}`, ...(knowsFlag ? [ESCAPES_FLAG] : [])]);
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
