// Linear's GraphQL API.
import { HttpApi, requireVariable } from '../http.js';
import { Refusal } from '../refusal.js';

export const LINEAR = 'Linear';

interface Reply<T> {
  data?: T;
  errors?: { message: string; extensions?: { code?: string; type?: string; userPresentableMessage?: string } }[];
}

const PASSING = /ratelimited|internal|network|lock timeout/i;

export class LinearApi {
  private readonly http: HttpApi;

  /** A personal key is sent bare, and an OAuth token as a bearer. */
  constructor(env: NodeJS.ProcessEnv) {
    const key = requireVariable(env, 'LINEAR_API_KEY', 'a Linear API key');
    const address = env.LINEAR_API_URL || 'https://api.linear.app/graphql';
    this.http = new HttpApi(LINEAR, address, key.startsWith('lin_oauth_') ? `Bearer ${key}` : key, env);
  }

  /** A rate limit comes as an error in a 400, and other errors may come in a 200. */
  async ask<T>(query: string, variables: object = {}): Promise<T> {
    const answer = await this.http.attempt('POST', '', { query, variables });
    const { data, errors: [error] = [] } = this.http.parse<Reply<T>>(answer);
    if (data && !error) return data;
    const { code, type, userPresentableMessage } = error?.extensions ?? {};
    if (PASSING.test(`${code} ${type}`)) throw this.http.away('POST', '', answer);
    const said = [...new Set([error?.message, userPresentableMessage])].filter(Boolean).join('. ');
    throw new Refusal(`Linear refused: ${said || answer.status}`, answer.status);
  }

  /** `declared` names the variables, and the mutation gets each as the argument of the same name. */
  async mutate(name: string, declared: string, variables: object): Promise<void> {
    const given = Object.keys(variables).map((key) => `${key}: $${key}`);
    const query = `mutation(${declared}) { result: ${name}(${given.join(', ')}) { success } }`;
    const { result } = await this.ask<{ result: { success: boolean } }>(query, variables);
    if (!result.success) throw new Refusal(`Linear did not carry out ${name}.`, 200);
  }
}
