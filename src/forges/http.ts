// Requests to a service's JSON API, with its failures sorted into outages and refusals.
import { fetchThroughProxy } from '../host/http.js';
import { messageOf, RalphError, ServiceAway } from '../loop/errors.js';
import { clip, oneLine } from '../loop/format.js';
import { askedWaitMs, Refusal } from './refusal.js';
import { remembered } from './remember.js';

const TIMEOUT_MS = 120_000;
const BAD_CERTIFICATE = /CERT|SELF_SIGNED|UNABLE_TO_VERIFY|ERR_SSL/;

export interface Answer {
  status: number;
  headers: Map<string, string>;
  text: string;
}

export function requireVariable(env: NodeJS.ProcessEnv, name: string, what: string): string {
  const value = env[name]?.trim();
  if (!value) throw new RalphError(`Set ${name} to ${what}.`);
  if (/[^!-~]/.test(value)) throw new RalphError(`${name} holds a space or another character that it cannot have.`);
  return value;
}

/** What a service says in the body of a refusal. */
function complaintIn(text: string): string {
  try {
    const body = JSON.parse(text) as Record<string, unknown>;
    const said = body.message ?? body.error_description ?? body.error ?? body;
    return typeof said === 'string' ? said : JSON.stringify(said);
  } catch {
    return text;
  }
}

export class HttpApi {
  /** The token goes in `Authorization` alone, because `fetch` drops that header on a redirect to another host. */
  constructor(
    private readonly service: string,
    private readonly root: string,
    private readonly authorization: string,
    private readonly env: NodeJS.ProcessEnv,
  ) {}

  /** Returns any answer but an outage or a rate limit. */
  async attempt(method: string, path: string, body?: object): Promise<Answer> {
    const headers = { authorization: this.authorization, ...(body && { 'content-type': 'application/json' }) };
    const init = { method, headers, body: body && JSON.stringify(body), signal: AbortSignal.timeout(TIMEOUT_MS) };
    let answer: Answer;
    try {
      const response = await fetchThroughProxy(this.root + path, init, this.env);
      answer = { status: response.status, headers: new Map(response.headers), text: await response.text() };
    } catch (error) {
      const problem = `${method} ${this.root}${path} failed: ${messageOf(error)}`;
      const code = ((error as Error).cause as NodeJS.ErrnoException | undefined)?.code ?? '';
      throw BAD_CERTIFICATE.test(code) ? new RalphError(problem) : new ServiceAway(this.service, problem);
    }
    if (answer.status >= 500 || [408, 429].includes(answer.status)) throw this.away(method, path, answer);
    return answer;
  }

  async send(method: string, path: string, body?: object): Promise<Answer> {
    const answer = await this.attempt(method, path, body);
    if (answer.status >= 300) throw new Refusal(this.describe(method, path, answer), answer.status);
    return answer;
  }

  async json<T>(method: string, path: string, body?: object): Promise<T> {
    return this.parse<T>(await this.send(method, path, body));
  }

  get<T>(path: string): Promise<T> {
    return this.json<T>('GET', path);
  }

  /** A GET whose answer, or refusal turned into a value by `ask`, is kept for some minutes. */
  remember<T>(key: string, ask: () => Promise<T> = () => this.get<T>(key)): Promise<T> {
    return remembered(`${this.root} ${this.authorization} ${key}`, ask);
  }

  parse<T>({ status, text }: Answer): T {
    try {
      return JSON.parse(text) as T;
    } catch {
      throw new Refusal(`${this.root} does not answer as ${this.service} does: ${clip(oneLine(text), 100)}`, status);
    }
  }

  away(method: string, path: string, answer: Answer): ServiceAway {
    return new ServiceAway(this.service, this.describe(method, path, answer), askedWaitMs(answer.headers));
  }

  private describe(method: string, path: string, { status, text }: Answer): string {
    const request = `${method} ${path.replace(/\?.*/, '')}`.trim();
    return `${this.service} answered ${status} to ${request}: ${clip(oneLine(complaintIn(text)), 300)}`;
  }
}
