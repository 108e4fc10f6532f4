import type { Tokens } from '../loop/spend.js';
import { option, preparedBy, promptArgument } from './command-line.js';
import { apiKey, inHome, OWN_LOGIN } from './environment.js';
import { asAmount, asObject, asObjects, asText, type Json } from './json.js';
import { PACKAGE_CACHES } from './permissions/commands.js';
import { noPushEnv, PUSH_DENIED } from './permissions/no-push.js';
import type { Tally } from './tally.js';
import type { AgentAdapter, AgentRequest, Environment, Invocation, StreamReader, TranscriptOptions } from './types.js';

/** The sandbox does not announce a refusal; the command just fails. */
const BLOCKED = /Read-only file system|Operation not permitted|connect EPERM/;

/** Where bubblewrap cannot work, every command fails like this, and Codex still exits 0. */
const NO_SANDBOX =
  /^bwrap: (?:No permissions to create|Creating new namespace failed|loopback: Failed|setting up uid map)/;
const NO_SANDBOX_REMEDY =
  "Codex's sandbox cannot start here, as under Docker's default seccomp profile or Ubuntu's AppArmor rules. " +
  'In a container that is a boundary already, pass --permission all; elsewhere, let bubblewrap use user namespaces.';

const codexHome = (env: Environment): string => inHome(env, env.CODEX_HOME || '.codex');

/** Codex has no list of allowed commands: any may run, inside its sandbox. */
function permissionArgs({ permission, scratchDir }: AgentRequest): string[] {
  if (permission === 'all') return ['--dangerously-bypass-approvals-and-sandbox'];
  if (permission === 'read') return ['--sandbox', 'read-only'];
  const network = permission === 'develop' ? ['-c', 'sandbox_workspace_write.network_access=true'] : [];
  return ['--sandbox', 'workspace-write', ...option('--add-dir', scratchDir), ...network];
}

/** Opens the package caches that exist: a missing one can break the sandbox. A new machine lacks even the first two. */
const addCaches = (subcommand: string): string =>
  'mkdir -p "$0/.npm" "$0/.cache" 2>/dev/null; codex=$1; shift; ' +
  `for dir in ${PACKAGE_CACHES.join(' ')}; do [ ! -d "$0/$dir" ] || set -- "--add-dir=$0/$dir" "$@"; done; ` +
  `set -- "$codex" ${subcommand} "$@"`;

function invoke(request: AgentRequest, subcommand: string[], before: string[], after: string[]): Invocation {
  const { program, permission, env, allowedCommands } = request;
  const args = [
    ...before,
    ...permissionArgs(request),
    ...option('--model', request.model),
    ...option('--profile', request.mode),
    ...option('-c', request.effort && `model_reasoning_effort=${request.effort}`),
    ...request.extraArgs,
    ...after,
  ];
  if (permission !== 'develop') return { argv: [program, ...subcommand, ...args], env: {} };
  return {
    argv: preparedBy(addCaches(subcommand.join(' ')), inHome(env), [program, ...args]),
    env: noPushEnv(env, allowedCommands),
  };
}

function tokensOf(usage: Json): Tokens {
  const cacheRead = asAmount(usage.cached_input_tokens);
  const cacheWrite = asAmount(usage.cache_write_input_tokens);
  const input = Math.max(0, asAmount(usage.input_tokens) - cacheRead - cacheWrite);
  return { input, cacheRead, cacheWrite, output: asAmount(usage.output_tokens) };
}

function windowName(minutes: number): string {
  const hours = Math.max(1, Math.round(minutes / 60));
  return hours % 24 === 0 ? `${hours / 24}-day` : `${hours}-hour`;
}

/** `/bin/bash -lc 'npm test'` is shown as `npm test`. */
function unwrap(command: string): string {
  return command.replace(/^\S*sh -l?c (['"]?)(.*)\1$/s, '$2');
}

function read(tally: Tally, { env }: TranscriptOptions): StreamReader {
  const started = new Set<string>();
  let sandboxError = '';
  let sandboxWorks = false;

  function command(item: Json, over: boolean): void {
    const id = asText(item.id).slice(0, 200);
    if (!started.has(id)) tally.tools.start(id, { name: 'shell', action: 'run', target: unwrap(asText(item.command)) });
    if (started.size > 1000) started.clear();
    if (!over) return void started.add(id);
    started.delete(id);
    const output = item.status === 'failed' ? asText(item.aggregated_output) : '';
    const blocked = item.status === 'declined' || BLOCKED.test(output);
    tally.tools.end(id, output.includes(PUSH_DENIED) ? 'denied' : blocked ? 'sandboxed' : 'done');
    sandboxWorks ||= item.status === 'completed';
    if (NO_SANDBOX.test(output)) sandboxError = output;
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

  /** Either window may be missing, and `primary` may be the weekly one. A model can have limits of its own beside them. */
  function rateLimits({ limit_id: id, primary, secondary }: Json): void {
    if (asText(id) !== '' && id !== 'codex') return;
    for (const window of [primary, secondary]) {
      const { used_percent: used, window_minutes: minutes, resets_at: resetsAt } = asObject(window);
      if (typeof used === 'number') tally.noteWindow(windowName(asAmount(minutes)), used, asAmount(resetsAt));
    }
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
    end() {
      if (sandboxError && !sandboxWorks && !tally.trouble)
        tally.fail({ kind: 'setup', message: sandboxError, remedy: NO_SANDBOX_REMEDY });
    },
    usage(record) {
      const payload = asObject(record.payload);
      if (record.type === 'turn_context') tally.useModel(asText(payload.model));
      if (payload.type === 'token_count') rateLimits(asObject(payload.rate_limits));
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
  loginQuery(env, read) {
    // It says "Not logged in" also where a variable or another provider would do.
    const hasOtherWay = env.CODEX_API_KEY || /model_provider/.test(read(`${codexHome(env)}/config.toml`) ?? '');
    return hasOtherWay ? null : { args: ['login', 'status'], denial: /^Not logged in/m };
  },
  reports: 'tokens',
  reportsQuota: true,
  isBilledPerToken: (env) => Boolean(env.CODEX_API_KEY),
  acceptsBudget: false,
  efforts: ['minimal', 'low', 'medium', 'high', 'xhigh'],
  stateDirs: (env) => [codexHome(env)],
  credential: (env) => apiKey(env, 'CODEX_API_KEY') ?? `${OWN_LOGIN} or configured provider`,
  headless(request) {
    // Codex never runs `rm -f` unasked. With this it tells the model so, and not that "approval failed".
    const approval = request.permission === 'develop' ? ['-c', 'approval_policy=never'] : [];
    return invoke(request, ['exec'], ['--json', '--skip-git-repo-check', ...approval], []);
  },
  interactive: (request) => invoke(request, [], [], ['--', promptArgument(request.prompt)]),
  read,
};
