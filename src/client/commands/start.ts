import { text } from 'node:stream/consumers';
import type { Command } from 'commander';
import { UsageError } from '../../loop/errors.js';
import { MAX_PROMPT_BYTES } from '../../run/prompt/source.js';
import { dryRun } from '../../run/start/dry-run.js';
import { preflight } from '../../run/start/preflight.js';
import { planRun, wantsStdin, type PlannedRun, type StartRequest } from '../../run/start/request.js';
import { follow } from '../follow.js';
import type { Invocation } from '../invocation.js';
import { openSession, reachLoop } from '../reach.js';
import type { Session } from '../session.js';
import { startHere, startThere, type Started } from '../starting.js';
import { print, printJson, say } from '../terminal.js';

async function* limited(stream: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let bytes = 0;
  for await (const chunk of stream) {
    if ((bytes += chunk.length) > MAX_PROMPT_BYTES)
      throw new UsageError(`The prompt on stdin is larger than the limit of ${MAX_PROMPT_BYTES / 2 ** 20} MB.`);
    yield chunk;
  }
}

const quote = (arg: string): string => (/^[\w./:=,@+-]+$/.test(arg) ? arg : `'${arg.replaceAll("'", "'\\''")}'`);

async function showDryRun(planned: PlannedRun, json: boolean): Promise<void> {
  for (const line of await preflight(planned)) say(line);
  const { prompt, command, checks } = dryRun(planned);
  if (json) return printJson({ prompt, command, checks });
  if (prompt === null) return print('Nothing is ready, so no agent would be called.');
  print(
    `Command: ${command.map(quote).join(' ')}\nChecks: ${checks.join('; ') || 'none'}\nPrompt:\n\n${prompt.trimEnd()}`,
  );
}

async function begin(invocation: Invocation, request: StartRequest): Promise<Started> {
  if (invocation.options.loop) return startThere(await reachLoop(invocation), request);
  const planned = await planRun(request);
  if (planned.record.resolved.settings.interactive && (invocation.options.detach || !process.stdin.isTTY)) {
    throw new UsageError('--interactive needs a terminal, and cannot go with --detach.');
  }
  let session: Promise<Session> | undefined;
  return startHere(planned, () => (session ??= openSession(invocation)));
}

export async function start(invocation: Invocation, program?: Command): Promise<number | void> {
  const { args, options, flags, dir, env } = invocation;
  const json = options.json === true;
  const request: StartRequest = {
    dir,
    words: args,
    flags,
    env,
    resume: options.resume === true,
    clear: options.clear === true,
    commands: program?.commands.map((command) => command.name()),
  };
  if (options.dryRun && options.loop)
    throw new UsageError('--dry-run needs the checkout, so it cannot go with --loop.');
  if (wantsStdin(request)) request.stdin = await text(limited(process.stdin));
  if (options.dryRun) return showDryRun(await planRun(request), json);

  const { loop, attached, intro } = await begin(invocation, request);
  for (const line of intro) say(line);
  say(
    attached ? `Attached to ${loop.name}, which was running already and keeps its settings.` : `Started ${loop.name}.`,
    'bold',
  );
  const page = loop.session.pageOf(loop.name);
  if (page) say(`Web UI: ${page}`, 'dim');
  if (!options.detach) return follow(loop, { json, owns: true });
  if (json) printJson(await loop.status());
  else print(loop.name);
}
