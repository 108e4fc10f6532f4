// Linear's GraphQL endpoint: its keys, its limits and the forms of its errors.
import { execute, getOperationAST, parse, validate } from 'graphql';
import { Loopback, type Answer, type Request } from '../loopback.js';
import { complexityOf } from './complexity.js';
import { resolversOf } from './resolvers.js';
import { linearSchema } from './schema.js';
import { Linear } from './state.js';

/** All are the runner's. */
export const KEYS = { write: 'lin_api_write', readOnly: 'lin_api_read', oauth: 'lin_oauth_write' };
const ACCEPTED = [KEYS.write, KEYS.readOnly, `Bearer ${KEYS.oauth}`];
const HIGHEST_COMPLEXITY = 10_000;

export const errorBody = (message: string, type: string, code: string) => ({
  errors: [{ message, extensions: { type, code } }],
});

async function answer(linear: Linear, { method, url, headers, body }: Request): Promise<Answer> {
  if (`${method} ${url.pathname}` !== 'POST /graphql') return [404, 'Not Found'];
  const { query, variables = {} } = body as { query: string; variables?: Record<string, unknown> };
  const [schema, document] = [linearSchema(), parse(query)];
  const [problem] = validate(schema, document);
  if (problem) return [400, errorBody(problem.message, 'graphql error', 'GRAPHQL_VALIDATION_FAILED')];
  if (!ACCEPTED.includes(headers.authorization ?? ''))
    return [401, errorBody('Authentication required', 'authentication error', 'AUTHENTICATION_ERROR')];
  const complexity = complexityOf(document, variables);
  linear.pointsUsed += complexity;
  if (complexity > HIGHEST_COMPLEXITY) return [400, errorBody('Query too complex', 'invalid input', 'INPUT_ERROR')];
  if (headers.authorization === KEYS.readOnly && getOperationAST(document)?.operation === 'mutation')
    return [400, errorBody('Invalid scope: `write` required', 'forbidden', 'FORBIDDEN')];
  const result = await execute({ schema, document, rootValue: resolversOf(linear), variableValues: variables });
  return ['data' in result ? 200 : 400, result];
}

export async function startLinear(): Promise<Linear> {
  const linear: Linear = new Linear(await new Loopback((request) => answer(linear, request)).listen());
  return linear;
}
