import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { background, stderrOf } from './cluster.js';
import type { Machine } from './machine.js';
import { until } from './scratch.js';

/** Runs `ralph-client web` until the test file ends, or until `end`. */
export async function serveOn(machine: Machine, ...flags: string[]) {
  const command = background(machine.cli(['web', '--json', ...flags]));
  const [printed, said] = [stderrOf({ stderr: command.stdout }), stderrOf(command)];
  await until(() => printed().endsWith('\n') || command.exitCode !== null);
  if (!printed()) throw new Error(said());
  const { url } = JSON.parse(printed()) as { url: string };
  const end = () => {
    command.kill();
    return command;
  };
  return { url, origin: new URL(url).origin, code: url.split('#code=')[1]!, end };
}

interface Asked {
  method?: string;
  /** An undefined header is left out. */
  headers?: Record<string, string | undefined>;
  body?: unknown;
}

/** Unlike `fetch`, it sends any Host and any path as they are. By default it asks as the page does. */
export function ask(origin: string, path: string, { method = 'POST', headers = {}, body = {} }: Asked = {}) {
  const sent = method !== 'POST' ? undefined : typeof body === 'string' ? body : JSON.stringify(body);
  const all = Object.entries({ origin, 'content-type': 'application/json', ...headers }).filter(([, value]) => value);
  return new Promise<{ status?: number; headers: Record<string, unknown>; text: string }>((resolve, reject) => {
    const options = {
      host: '127.0.0.1',
      port: new URL(origin).port,
      path,
      method,
      headers: Object.fromEntries(all),
      agent: false,
    };
    request(options, async (response) =>
      resolve({ status: response.statusCode, headers: response.headers, text: await text(response) }),
    )
      .on('error', reject)
      .end(sent);
  });
}
