// What travels, sealed, between a caller and another machine's worker. An answer is lines of JSON, read in pages.
import * as z from 'zod/mini';
import { messageOf, Outdated, RalphError, Refused, UsageError } from '../../loop/errors.js';
import type { Role } from '../../loop/roles.js';
import { PERSON_NAME } from '../access/people.js';

export const requestSchema = z.object({
  host: z.string(),
  /** Names the call. Its later pages are asked for under the same id. */
  id: z.string().check(z.regex(/^[\w-]{1,64}$/)),
  page: z.int(),
  /** With the first page. `onBehalfOf` is the person who is signed in to the caller's page. */
  call: z.optional(
    z.object({
      name: z.string(),
      input: z.unknown(),
      atMs: z.number(),
      onBehalfOf: z.optional(
        z.object({ name: z.string().check(z.regex(PERSON_NAME)), role: z.enum(['view', 'decide']) }),
      ),
    }),
  ),
});
export type Request = z.infer<typeof requestSchema>;

/** The id and the number keep an old page from being passed off as this one. */
export interface Page extends Pick<Request, 'id' | 'page'> {
  text: string;
  isLast: boolean;
  role: Role;
}

export interface SentError {
  name: string;
  message: string;
}

export type Line = { value: unknown } | { said: string } | { error: SentError };

export const sendableOf = (error: unknown): SentError => ({
  name: error instanceof RalphError ? error.name : 'Error',
  message: messageOf(error),
});

export function errorOf({ name, message }: SentError): RalphError {
  const kinds: Record<string, new (message: string) => RalphError> = { UsageError, Refused, Outdated };
  return Object.assign(new (kinds[name] ?? RalphError)(message), { message });
}
