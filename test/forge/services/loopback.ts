// The server in front of each service: it counts requests, and can fail or interrupt them.
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { atEnd } from '../../support/scratch.js';

export interface Request {
  method: string;
  url: URL;
  headers: IncomingHttpHeaders;
  bytes: Buffer;
  /** Parsed, if it is JSON. */
  body: Record<string, unknown> | undefined;
}

/** A string or a buffer is sent as it is, and anything else as JSON. */
export type Answer = [status: number, body: unknown, headers?: Record<string, string>];

export class Loopback {
  /** Every request, and the names of the changes that they made. */
  readonly requests: string[] = [];
  readonly writes: string[] = [];
  /** Answers to give in place of the next real ones. */
  readonly troubles: Answer[] = [];
  /** Runs after a change is made and before it is answered. */
  afterWrite: (name: string) => unknown = () => {};
  origin = '';
  private readonly server;

  constructor(answer: (request: Request) => Answer | Promise<Answer>) {
    this.server = createServer((incoming, response) => {
      void this.read(incoming)
        .then((request) => this.troubles.shift() ?? answer(request))
        .catch((error: Error): Answer => [418, { message: `The stand-in failed: ${error.stack}` }])
        .then(([status, body, headers]) => {
          const isRaw = typeof body === 'string' || Buffer.isBuffer(body);
          response.writeHead(status, { 'content-type': isRaw ? 'text/plain' : 'application/json', ...headers });
          response.end(isRaw ? body : JSON.stringify(body));
        });
    });
    // While a test waits for git, no timer runs. This one would then close an idle connection just as it is used again.
    this.server.keepAliveTimeout = 0;
    atEnd(() => this.server.close().closeAllConnections());
  }

  async listen(): Promise<this> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    this.origin = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
    return this;
  }

  listenOn(socket: string): this {
    this.server.listen(socket);
    return this;
  }

  /** Makes a change. The names that tests share are openPull, describePull, comment, editComment, reply, rerun and merge. */
  async change<T>(name: string, work: () => T): Promise<T> {
    const result = work();
    this.writes.push(name);
    await this.afterWrite(name);
    return result;
  }

  private async read(incoming: IncomingMessage): Promise<Request> {
    const { method = '', url = '', headers } = incoming;
    this.requests.push(`${method} ${url}`);
    const bytes = await buffer(incoming);
    const body =
      bytes.length > 0 && headers['content-type']?.includes('json') ? JSON.parse(bytes.toString()) : undefined;
    return { method, url: new URL(url, 'http://localhost'), headers, bytes, body };
  }
}
