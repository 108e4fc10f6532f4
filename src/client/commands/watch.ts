import { setTimeout as sleep } from 'node:timers/promises';
import { EXIT_CODES } from '../../loop/outcomes.js';
import { reachLoop } from '../../service/cluster/reach.js';
import { requestNamed } from '../../service/projects/names.js';
import type { Service } from '../../service/service.js';
import { contextOf, serviceOf } from '../context.js';
import { follow } from '../follow.js';
import type { Invocation } from '../invocation.js';
import { say } from '../terminal.js';
import { status } from './status.js';

const POLL_MS = 500;

/** A request has no workflow until its turn comes. Resolves to its exit code if it has ended, and is not running. */
async function awaitTurn(service: Service, loop: string): Promise<number | null> {
  for (let told: string | null = null; ; await sleep(POLL_MS)) {
    const [request] = (await service.requests({ loop })).requests;
    if (request?.state !== 'queued') return request?.outcome ? EXIT_CODES[request.outcome] : null;
    if (request.reason !== told) say(`Waiting for ${(told = request.reason)}.`);
  }
}

export async function watch(invocation: Invocation): Promise<number> {
  const [service, [name]] = [serviceOf(invocation), invocation.args];
  const request = requestNamed(name);
  const exitCode = request ? await awaitTurn(service, request) : null;
  if (exitCode !== null) return status(invocation).then(() => exitCode);
  return follow(service, await reachLoop(contextOf(invocation), name), {
    json: invocation.options.json === true,
    owns: false,
  });
}
