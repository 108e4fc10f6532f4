import type { Tokens } from '../loop/spend.js';
import { option, promptArgument } from './command-line.js';
import { apiKey, inHome, OWN_LOGIN } from './environment.js';
import { asAmount, asObject, asObjects, asText, type Json } from './json.js';
import type { Tally } from './tally.js';
import type { AgentAdapter, AgentRequest, Environment, StreamReader, TranscriptOptions } from './types.js';

const codexHome = (env: Environment): string => inHome(env, env.CODEX_HOME || '.codex');

/** Codex has no list of allowed commands: any may run, inside its sandbox. */
function permissionArgs({ permission, scratchDir }: AgentRequest): string[] {
  if (permission === 'all') return ['--dangerously-bypass-approvals-and-sandbox'];
  if (permission === 'read') return ['--sandbox', 'read-only'];
  return ['--sandbox', 'workspace-write', ...option('--add-dir', scratchDir)];
}

function commonArgs(request: AgentRequest): string[] {
  return [
    ...permissionArgs(request),
    ...option('--model', request.model),
    ...option('--profile', request.mode),
    ...request.extraArgs,
  ];
}

function tokensOf(usage: Json): Tokens {
  const cacheRead = asAmount(usage.cached_input_tokens);
  const cacheWrite = asAmount(usage.cache_write_input_tokens);
  const input = Math.max(0, asAmount(usage.input_tokens) - cacheRead - cacheWrite);
  return { input, cacheRead, cacheWrite, output: asAmount(usage.output_tokens) };
}

/** `/bin/bash -lc 'npm test'` is shown as `npm test`. */
function unwrap(command: string): string {
  return command.replace(/^\S*sh -l?c (['"]?)(.*)\1$/s, '$2');
}

function read(tally: Tally, { env }: TranscriptOptions): StreamReader {
  const started = new Set<string>();

  function command(item: Json, over: boolean): void {
    const id = asText(item.id).slice(0, 200);
    if (!started.has(id)) tally.tools.start(id, { name: 'shell', action: 'run', target: unwrap(asText(item.command)) });
    if (started.size > 1000) started.clear();
    if (!over) return void started.add(id);
    started.delete(id);
    // The sandbox does not announce a refusal; the command just fails.
    const blocked =
      item.status === 'failed' && /Read-only file system|Operation not permitted/.test(asText(item.aggregated_output));
    tally.tools.end(id, blocked || item.status === 'declined' ? 'denied' : 'done');
  }

  function completed(item: Json): void {
    if (item.type === 'agent_message') tally.say(asText(item.text));
    if (item.type === 'mcp_tool_call' || item.type === 'web_search' || item.type === 'collab_tool_call') {
      tally.tools.record({ name: asText(item.tool) || item.type, action: 'other', target: asText(item.query) }, 'done');
    }
    // A patch that does not apply is never announced, so one that fails here was refused.
    for (const { kind, path } of item.type === 'file_change' ? asObjects(item.changes) : []) {
      const action = kind === 'add' ? 'create' : 'edit';
      tally.tools.record(
        { name: 'apply_patch', action, target: asText(path) },
        item.status === 'completed' ? 'done' : 'denied',
      );
    }
  }

  function item(item: Json, over: boolean): void {
    // An item of type "error" is only a warning.
    if (item.type === 'error') return tally.notice(asText(item.message));
    tally.progress();
    if (item.type === 'command_execution') command(item, over);
    else if (over) completed(item);
  }

  return {
    event(event) {
      if (event.type === 'thread.started' && asText(event.thread_id)) {
        tally.usageLog = { dir: inHome(env, codexHome(env), 'sessions'), suffix: `-${asText(event.thread_id)}.jsonl` };
      } else if (event.type === 'item.started' || event.type === 'item.completed') {
        item(asObject(event.item), event.type === 'item.completed');
      } else if (event.type === 'error' || event.type === 'turn.failed') {
        const message = asText(event.message ?? asObject(event.error).message);
        tally.fail({ message, kind: message.startsWith('Reconnecting') ? 'transient' : undefined });
      } else if (event.type === 'turn.completed') {
        tally.progress();
        tally.ledger.total([['', tokensOf(asObject(event.usage))]]);
        tally.complete = true;
      }
    },
    usage(record) {
      const payload = asObject(record.payload);
      if (record.type === 'turn_context') tally.useModel(asText(payload.model));
      if (record.type !== 'token_usage_record') return;
      const tokens = tokensOf(asObject(payload.usage));
      tally.ledger.request({ id: asText(payload.response_id), model: asText(payload.model), tokens });
    },
  };
}

export const codex: AgentAdapter = {
  name: 'codex',
  programs: ['codex'],
  install: 'Install Codex: npm install -g @openai/codex',
  login: 'Run `codex login`, or set a valid CODEX_API_KEY.',
  reports: 'tokens',
  acceptsBudget: false,
  stateDirs: (env) => [codexHome(env)],
  credential: (env) => apiKey(env, 'CODEX_API_KEY') ?? `${OWN_LOGIN} or configured provider`,
  headless: (request) => ({
    argv: [request.program, 'exec', '--json', '--skip-git-repo-check', ...commonArgs(request)],
    env: {},
  }),
  interactive: (request) => ({
    argv: [request.program, ...commonArgs(request), '--', promptArgument(request.prompt)],
    env: {},
  }),
  read,
};
