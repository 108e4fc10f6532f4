// What a request must pass before it is looked at. A browser sends requests here for any site that it has open.
import type { IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';
import { findDevice } from '../service/access/devices.js';

const MAX_BODY_BYTES = 256 * 1024;

export class HttpError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** On every response. Nothing but our own script and style can load, and no other page can frame or read ours. */
export const SAFETY_HEADERS = {
  'content-security-policy': [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "connect-src 'self'",
    "img-src 'self' data:",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
  ].join('; '),
  'x-frame-options': 'DENY',
  'x-content-type-options': 'nosniff',
  // With `no-referrer`, some browsers also leave the Origin out of our own requests.
  'referrer-policy': 'same-origin',
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'cache-control': 'no-store',
};

/** Under DNS rebinding a foreign Host and Origin agree with each other, so each is held to the list. */
export function requireOwnSite({ headers: { host, origin } }: IncomingMessage, origins: string[]): void {
  if (!origins.some((each) => new URL(each).host === host?.toLowerCase()))
    throw new HttpError(
      403,
      'This is not an address of the page. For a tunnel, start it with `ralph-client web --url ADDRESS`.',
    );
  if (origin !== undefined && !origins.includes(origin))
    throw new HttpError(403, 'Requests from other sites are refused.');
}

export function requireOrigin({ headers }: IncomingMessage): void {
  if (headers.origin === undefined) throw new HttpError(403, "A change needs the page's Origin header.");
}

/** The token comes in a header. A cookie would also go to whatever an agent serves on another port of this host. */
export function requireDevice({ headers }: IncomingMessage): NonNullable<ReturnType<typeof findDevice>> {
  const token = /^Bearer (\S+)$/.exec(headers.authorization ?? '')?.[1];
  const device = token && findDevice(token);
  if (!device) throw new HttpError(401, 'This browser is not signed in, or has been signed out.');
  return device;
}

export async function readJson(request: IncomingMessage): Promise<Record<string, unknown>> {
  if (request.method !== 'POST') throw new HttpError(405, 'Use POST.');
  if (!/^application\/json\s*(;|$)/i.test(request.headers['content-type'] ?? ''))
    throw new HttpError(415, 'Send JSON.');
  const length = Number(request.headers['content-length']);
  if (!(length <= MAX_BODY_BYTES))
    throw new HttpError(413, `A request needs a Content-Length of at most ${MAX_BODY_BYTES} bytes.`);
  const body: unknown = await json(request).catch(() => null);
  if (typeof body !== 'object' || body === null || Array.isArray(body))
    throw new HttpError(400, 'Send one JSON object.');
  return body as Record<string, unknown>;
}
