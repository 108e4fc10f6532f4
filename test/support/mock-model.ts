// A scripted model server on loopback, for running real agent CLIs without a provider.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as readText } from 'node:stream/consumers';
import { addTokens, NO_TOKENS, type Tokens } from '../../src/loop/spend.js';
import { ENCODERS, ROUTES, unauthorized } from './mock-model-apis.js';
import { toolCall, toolNames, type Action } from './mock-model-tools.js';

/** Keeps one request unanswered until the test lets it go. */
export class Hold {
  arrive!: () => void;
  release!: () => void;
  readonly reached = new Promise<void>((resolve) => (this.arrive = resolve));
  readonly released = new Promise<void>((resolve) => (this.release = resolve));
}

/** One model reply. `say` ends the agent's turn. */
export type Step = (Action | { say: string } | { rejectKey: true }) & { hold?: Hold };

export interface ModelRequest {
  /** The index of the step it consumed; null for a request without tools, such as for a title. */
  step: number | null;
  model: string;
  body: string;
  billed: Tokens;
}

export interface MockModel {
  url: string;
  requests: ModelRequest[];
  billed(): Tokens;
  close(): Promise<void>;
}

/** Each request that offers tools consumes one step; the last step repeats. */
export async function startMockModel(script: Step[], headers: Record<string, string> = {}): Promise<MockModel> {
  const requests: ModelRequest[] = [];
  let cursor = 0;

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    const sendJson = (status: number, body: object) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    const raw = await readText(request);
    const path = request.url?.split('?')[0] ?? '';
    const api = ROUTES.find(([, route]) => route.test(path))?.[0];
    if (!api || request.method !== 'POST') return sendJson(404, {});

    const body = JSON.parse(raw);
    const offered = toolNames(body.tools);
    const index = offered.length > 0 ? cursor++ : null;
    const step: Step = index === null ? { say: 'A side answer.' } : script[Math.min(index, script.length - 1)]!;
    const model = body.model ?? /models\/([^:]+)/.exec(path)?.[1];
    const entry: ModelRequest = { step: index, model, body: raw, billed: NO_TOKENS };
    const id = `mock${requests.push(entry)}`;
    step.hold?.arrive();
    await step.hold?.released;
    if ('rejectKey' in step) return sendJson(401, unauthorized(api));

    // Every request costs a different amount, so one that is dropped or counted twice shows in the total.
    const n = requests.indexOf(entry) + 1;
    entry.billed = {
      input: 1000 * n,
      cacheRead: 200 * n,
      cacheWrite: api === 'anthropic' ? 30 * n : 0,
      output: 50 * n,
    };
    const content = 'say' in step ? { text: step.say } : { text: 'Working.', call: toolCall(step, offered) };
    const reply = ENCODERS[api]({ id, model, usage: entry.billed, ...content });
    if (!body.stream && !path.includes('stream')) return sendJson(200, reply.body);

    response.writeHead(200, { 'content-type': 'text/event-stream', ...headers });
    for (const event of reply.events) {
      response.write(`${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`);
    }
    return response.end(api === 'chat' ? 'data: [DONE]\n\n' : '');
  }

  // A killed agent drops its connection mid-request, which is no fault of the server's.
  const server = createServer((request, response) => void answer(request, response).catch(() => response.destroy()));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    billed: () => requests.map(({ billed }) => billed).reduce(addTokens, NO_TOKENS),
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}
