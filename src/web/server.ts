// Serves the page and its calls, on loopback only.
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { homeKey, homePath } from '../host/home.js';
import { packagePath } from '../host/install.js';
import { tryLock } from '../host/lock.js';
import { messageOf } from '../loop/errors.js';
import { OWNER } from '../loop/roles.js';
import { hashOf } from '../service/access/devices.js';
import { Sessions } from '../service/cluster/sessions.js';
import { connectionSettings } from '../service/cluster/settings.js';
import type { Place } from '../service/context.js';
import { readPageAddress, savePageAddress } from '../service/local/home.js';
import { createService } from '../service/service.js';
import { answerCall, type Site } from './api.js';
import { Codes } from './codes.js';
import { HttpError, requireOwnSite, SAFETY_HEADERS } from './guard.js';

interface Body {
  type: string;
  bytes: Buffer;
}

export interface Serving {
  origin: string;
  tunnel: string | null;
  /** The port of earlier times, if it was taken. */
  usualPort: number | null;
  /** A new link that signs one browser in as the owner. */
  linkAt: (origin: string, lifetimeMs: number) => string;
}

/** The only files that are served. No part of a request is ever made into a path. */
const FILES = {
  '/': ['index.html', 'text/html'],
  '/main.js': ['main.js', 'text/javascript'],
  '/main.css': ['main.css', 'text/css'],
  '/icon.svg': ['icon.svg', 'image/svg+xml'],
} as const;

const WORTH_PACKING_BYTES = 4096;

const readFiles = (): Map<string, Body> =>
  new Map(
    Object.entries(FILES).map(([path, [name, type]]) => [
      path,
      { type, bytes: readFileSync(packagePath(`dist/page/${name}`)) },
    ]),
  );

const jsonOf = (value: unknown): Body => ({ type: 'application/json', bytes: Buffer.from(JSON.stringify(value)) });

async function send(response: ServerResponse, status: number, { type, bytes }: Body): Promise<void> {
  const isPacked = bytes.length > WORTH_PACKING_BYTES && /\bgzip\b/.test(response.req.headers['accept-encoding'] ?? '');
  const sent = isPacked ? await promisify(gzip)(bytes, { level: 1 }) : bytes;
  const headers = {
    ...SAFETY_HEADERS,
    'content-type': `${type}; charset=utf-8`,
    ...(isPacked && { 'content-encoding': 'gzip' }),
  };
  response.writeHead(status, headers).end(sent);
}

/** New ports lie below those of the runtime and of outgoing connections, and above those of development servers. */
async function listen(server: Server, usual: number | undefined): Promise<number> {
  for (let port = usual; ; port = undefined) {
    port ??= randomInt(12_000, 20_000);
    try {
      await once(server.listen(port, '127.0.0.1'), 'listening');
      return port;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw error;
    }
  }
}

function contextFor(place: Place, say: (line: string) => void): Site['context'] {
  const sessions = new Sessions();
  return {
    place,
    isAtPlace: false,
    say: () => {},
    connect: async (at) =>
      sessions.open({ settings: { ...connectionSettings(at), ephemeral: false }, env: at.env, say }),
  };
}

/** With `tunnel` undefined, the last one holds. */
export async function servePage(
  place: Place,
  tunnel: string | null | undefined,
  say: (line: string) => void,
): Promise<Serving> {
  const [files, saved, server] = [readFiles(), readPageAddress(), createServer()];
  const site: Site = {
    context: contextFor(place, say),
    codes: new Codes(),
    tunnel: tunnel === undefined ? (saved?.tunnel ?? null) : tunnel,
  };
  const ownKeyHash = hashOf(homeKey());
  const port = await listen(server, saved?.port);
  const origin = `http://127.0.0.1:${port}`;
  const origins = [origin, `http://localhost:${port}`, ...(site.tunnel ? [site.tunnel] : [])];
  // A second page of this home leaves the first its address.
  if (tryLock(homePath('web', 'lock'))) savePageAddress({ port, tunnel: site.tunnel });

  async function bodyFor(request: IncomingMessage): Promise<Body> {
    requireOwnSite(request, origins);
    const [path = ''] = (request.url ?? '').split('?');
    const name = /^\/api\/(\w+)$/.exec(path)?.[1];
    const body = name ? jsonOf(await answerCall(site, request, name)) : files.get(path);
    if (!body) throw new HttpError(404, 'There is no such file.');
    return body;
  }
  server.on('request', (request, response) => {
    bodyFor(request)
      .then(
        (body) => send(response, 200, body),
        (error: unknown) =>
          send(
            response,
            error instanceof HttpError ? error.status : 500,
            jsonOf({ error: { kind: 'failed', message: messageOf(error) } }),
          ),
      )
      .catch(() => response.destroy());
  });
  // Reads every project's history while the browser opens. A failure shows when the page asks.
  setImmediate(
    () =>
      void createService({ ...site.context, person: OWNER })
        .inbox()
        .catch(() => {}),
  );

  return {
    origin,
    tunnel: site.tunnel,
    usualPort: saved && saved.port !== port ? saved.port : null,
    linkAt: (at, lifetimeMs) => site.codes.linkFor(at, ownKeyHash, lifetimeMs),
  };
}
