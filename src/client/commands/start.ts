import { text } from 'node:stream/consumers';
import type { Command } from 'commander';
import { UsageError } from '../../loop/errors.js';
import { shellWord } from '../../loop/shell-words.js';
import { MAX_PROMPT_BYTES } from '../../run/agent/prompt-source.js';
import { dryRun } from '../../run/start/dry-run.js';
import { preflight } from '../../run/start/preflight.js';
import { planRun, wantsStdin, type PlannedRun, type StartRequest } from '../../run/start/request.js';
import { unusedVariables } from '../../settings/resolve.js';
import { withTaskFileChoice } from '../choose-task-file.js';
import { runEphemeral } from '../../service/local/ephemeral.js';
import { follow } from '../follow.js';
import type { Invocation } from '../invocation.js';
import { openSession, reachLoop } from '../reach.js';
import type { Session } from '../../service/cluster/session.js';
import { startHere, startThere, type Started } from '../../service/local/start.js';
import { print, printJson, say } from '../terminal.js';

async function* limited(stream: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let bytes = 0;
  for await (const chunk of stream) {
    if ((bytes += chunk.length) > MAX_PROMPT_BYTES)
      throw new UsageError(`The prompt on stdin is larger than the limit of ${MAX_PROMPT_BYTES / 2 ** 20} MB.`);
    yield chunk;
  }
}

async function showDryRun(planned: PlannedRun, json: boolean): Promise<void> {
  for (const line of await preflight(planned)) say(line);
  const { prompt, command, checks } = await dryRun(planned);
  if (json) return printJson({ prompt, command, checks });
  if (prompt === null) return print('Nothing is ready, so no agent would be called.');
  print(
    `Command: ${command.map(shellWord).join(' ')}\nChecks: ${checks.join('; ') || 'none'}\nPrompt:\n\n${prompt.trimEnd()}`,
  );
}

export async function announce({ loop, attached, intro }: Started, { options }: Invocation): Promise<number | void> {
  const json = options.json === true;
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

async function runHere(planned: PlannedRun, invocation: Invocation): Promise<number | void> {
  const { interactive, ephemeral, address } = planned.record.resolved.settings;
  const { detach } = invocation.options;
  if (interactive && (detach || !process.stdin.isTTY))
    throw new UsageError('--interactive needs a terminal, and cannot go with --detach.');
  if (ephemeral && (detach || address))
    throw new UsageError('--ephemeral has a runtime that ends with it, so it cannot go with --detach or --address.');
  let session: Promise<Session> | undefined;
  const connect = (): Promise<Session> => (session ??= openSession(invocation));
  const begin = (): Promise<Started> => startHere(planned, connect);
  if (!ephemeral) return announce(await begin(), invocation);
  return runEphemeral(planned.record.dir, begin, (started) => announce(started, invocation));
}

export async function start(invocation: Invocation, program?: Command): Promise<number | void> {
  const { args, options, flags, dir, env } = invocation;
  const json = options.json === true;
  if (options.issue !== undefined) {
    const { startIssue } = await import('../../service/local/issue-loops.js');
    return announce(await startIssue(invocation), invocation);
  }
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
  if (flags.ephemeral && options.loop)
    throw new UsageError('--ephemeral needs the checkout, so it cannot go with --loop.');
  if (!options.loop) for (const line of unusedVariables(dir, env)) say(line, 'yellow');
  if (wantsStdin(request)) request.stdin = await text(limited(process.stdin));
  if (options.loop) return announce(await startThere(await reachLoop(invocation), request), invocation);
  return withTaskFileChoice(options, async (chosen) => {
    const planned = await planRun(chosen ? { ...request, flags: { ...flags, 'task-file': chosen } } : request);
    return options.dryRun ? showDryRun(planned, json) : runHere(planned, invocation);
  });
}
