import type { Command } from 'commander';
import { UsageError } from '../../loop/errors.js';
import { shellWord } from '../../loop/shell-words.js';
import { reachLoop } from '../../service/cluster/reach.js';
import {
  MAX_PROMPT_BYTES,
  planRun,
  previewRun,
  wantsStdin,
  type PlannedRun,
  type StartRequest,
} from '../../service/local/planning.js';
import { startHere, type Started } from '../../service/local/start.js';
import { startThere } from '../../service/remote/start.js';
import { unusedVariables } from '../../settings/resolve.js';
import { withTaskFileChoice } from '../choose-task-file.js';
import { contextOf, loopIn, serviceOf } from '../context.js';
import { runEphemeral } from '../ephemeral.js';
import { follow } from '../follow.js';
import type { Invocation } from '../invocation.js';
import { readStdin } from '../stdin.js';
import { commandFor } from '../names.js';
import { print, printJson, say } from '../terminal.js';

async function showDryRun(planned: PlannedRun, json: boolean): Promise<void> {
  const { prompt, command, checks } = await previewRun(planned, say);
  if (json) return printJson({ prompt, command, checks });
  if (prompt === null) return print('Nothing is ready, so no agent would be called.');
  print(
    `Command: ${command.map(shellWord).join(' ')}\nChecks: ${checks.join('; ') || 'none'}\nPrompt:\n\n${prompt.trimEnd()}`,
  );
}

export async function announce({ loop, attached, intro }: Started, invocation: Invocation): Promise<number | void> {
  const { options } = invocation;
  const json = options.json === true;
  for (const line of intro) say(line);
  say(
    attached ? `Attached to ${loop.name}, which was running already and keeps its settings.` : `Started ${loop.name}.`,
    'bold',
  );
  const page = loop.session.pageOf(loop.name);
  if (page) say(`Temporal's Web UI: ${page}`, 'dim');
  if (!options.detach) return follow(serviceOf(invocation), loop, { json, owns: true });
  say(`Follow it with \`${commandFor(loop.name, 'watch')}\`.`);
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
  const begin = (): Promise<Started> => startHere(planned, () => contextOf(invocation).connect(invocation));
  if (!ephemeral) return announce(await begin(), invocation);
  return runEphemeral(planned.record.dir, begin, (started) => announce(started, invocation));
}

/** Starts a run in a checkout on this machine. */
export function startRequested(request: StartRequest, invocation: Invocation): Promise<number | void> {
  const { options } = invocation;
  return withTaskFileChoice(options, async (chosen) => {
    const planned = await planRun(chosen ? { ...request, flags: { ...request.flags, 'task-file': chosen } } : request);
    return options.dryRun ? showDryRun(planned, options.json === true) : runHere(planned, invocation);
  });
}

async function takeIssue(invocation: Invocation): Promise<Started> {
  const { args, options } = invocation;
  if (args.some((word) => word !== 'build') || ['loop', 'dryRun', 'resume', 'clear'].some((name) => options[name]))
    throw new UsageError(
      '--issue goes with `start build`, and not with a scope, --loop, --dry-run, --resume or --clear.',
    );
  const { startIssue } = await import('../../service/local/issue-loops.js');
  return startIssue(contextOf(invocation), String(options.issue).trim());
}

export async function start(invocation: Invocation, program?: Command): Promise<number | void> {
  const { args, options, flags, dir, env } = invocation;
  if (options.issue !== undefined) return announce(await takeIssue(invocation), invocation);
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
  if (wantsStdin(request)) request.stdin = await readStdin('prompt', MAX_PROMPT_BYTES);
  if (!options.loop) return startRequested(request, invocation);
  return announce(await startThere(await reachLoop(contextOf(invocation), loopIn(invocation)), request), invocation);
}
