import { addTokens, NO_TOKENS, type Tokens } from '../loop/spend.js';
import type { TroubleKind } from '../loop/trouble.js';
import { option, promptArgument, simpleCommands } from './command-line.js';
import { apiKey, firstSet, inHome, OWN_LOGIN } from './environment.js';
import { asAmount, asObject, asObjects, asText, type Json } from './json.js';
import { hookCommand } from './permissions/hook.js';
import type { Tally } from './tally.js';
import { MAX_FINAL_TEXT, plainLines } from './text.js';
import type { ToolCall } from './tool-log.js';
import type { AgentAdapter, AgentRequest, Environment, StreamReader, ToolAction } from './types.js';

const ACTIONS = new Map<string, ToolAction>([
  ['Read', 'read'],
  ['Write', 'create'],
  ['Edit', 'edit'],
  ['MultiEdit', 'edit'],
  ['NotebookEdit', 'edit'],
  ['Bash', 'run'],
]);

/** Values of `api_error`, `error` and `subtype`. */
const KINDS = new Map<unknown, TroubleKind>([
  ['usage_limit_reached', 'usage-limit'],
  ['prompt_too_long', 'context'],
  ['no_credential', 'auth'],
  ['authentication_failed', 'auth'],
  ['billing_error', 'billing'],
  ['model_not_found', 'setup'],
  ['rate_limit', 'transient'],
  ['server_error', 'transient'],
  ['connection_failed', 'transient'],
  ['request_timeout', 'transient'],
  ['error_max_budget_usd', 'budget'],
  ['error_max_turns', 'budget'],
]);

const REFUSALS: [RegExp, string][] = [
  [/root\/sudo privileges/, 'Run as a user other than root, or use --allow-command in place of --permission all.'],
  [/^--agent .* not found/, 'Set --agent-mode to one of the available agents.'],
  [/requires --verbose/, 'Add --verbose to the claude command.'],
];

const EDITING_TOOLS = ['Edit', 'Write', 'NotebookEdit'];

/** They schedule, address a person or move to another folder. Their descriptions would be sent with every request. */
const ATTENDED_TOOLS = [
  ...['ScheduleWakeup', 'CronCreate', 'CronDelete', 'CronList', 'Workflow', 'ListAgents', 'ReportFindings'],
  ...['EnterWorktree', 'ExitWorktree', 'EnterPlanMode', 'ExitPlanMode', 'AskUserQuestion'],
];

/** The runner commits, and keeps the notes between calls. A user who sets either variable keeps their value. */
const shorterPrompt = (env: Environment): Environment => ({
  CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS: env.CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS ?? '1',
  CLAUDE_CODE_DISABLE_AUTO_MEMORY: env.CLAUDE_CODE_DISABLE_AUTO_MEMORY ?? '1',
});

const WINDOW_NAMES = new Map([
  ['five_hour', '5-hour'],
  ['seven_day', '7-day'],
]);

function settingsOf(request: AgentRequest): object | null {
  const exactly = request.permission === 'read';
  const allow = simpleCommands(request.allowedCommands)
    .map((command) => command.replace(/[\\()]/g, '\\$&'))
    .flatMap((command) => [`Bash(${command})`, ...(exactly ? [] : [`Bash(${command} *)`])]);
  if (request.permission !== 'develop') return allow.length > 0 ? { permissions: { allow } } : null;
  // Claude's own rules refuse a command with a variable in it. The user's deny rules still beat the hook.
  const hooks = [{ type: 'command', command: hookCommand(request) }];
  return {
    permissions: { allow },
    hooks: { PreToolUse: [{ matcher: 'Bash', hooks }], PermissionRequest: [{ matcher: '*', hooks }] },
  };
}

function permissionArgs(request: AgentRequest): string[] {
  if (request.permission === 'all') return ['--dangerously-skip-permissions'];
  // As settings, because --allowedTools splits a rule at the commas and spaces that follow a parenthesis.
  const settings = settingsOf(request);
  return [
    ...option('--settings', settings ? JSON.stringify(settings) : ''),
    ...option('--permission-mode', request.permission === 'read' ? 'default' : 'acceptEdits'),
  ];
}

function commonArgs(request: AgentRequest, unusedTools: string[] = []): string[] {
  const disallowed = [...(request.permission === 'read' ? EDITING_TOOLS : []), ...unusedTools];
  return [
    ...option('--add-dir', request.scratchDir),
    ...option('--disallowedTools', disallowed.join(',')),
    ...permissionArgs(request),
    ...option('--model', request.model),
    ...option('--agent', request.mode),
    ...option('--effort', request.effort),
    ...request.extraArgs,
  ];
}

const CLOUD_VARIABLES = ['CLAUDE_CODE_USE_BEDROCK', 'CLAUDE_CODE_USE_VERTEX', 'CLAUDE_CODE_USE_FOUNDRY'];
const KEY_VARIABLES = ['ANTHROPIC_AUTH_TOKEN', 'ANTHROPIC_API_KEY'];

function credential(env: Environment): string {
  const cloud = firstSet(env, ...CLOUD_VARIABLES);
  if (cloud) return `the cloud account chosen by ${cloud} (billed per token)`;
  const subscription = env.CLAUDE_CODE_OAUTH_TOKEN ? 'subscription token from CLAUDE_CODE_OAUTH_TOKEN' : OWN_LOGIN;
  return apiKey(env, ...KEY_VARIABLES) ?? subscription;
}

function toolCall(name: unknown, input: unknown): ToolCall {
  const { file_path, notebook_path, command, pattern, url, description } = asObject(input);
  const target = asText(file_path ?? notebook_path ?? command ?? pattern ?? url ?? description);
  return { name: asText(name), action: ACTIONS.get(asText(name)) ?? 'other', target };
}

function requestTokens(usage: Json): Tokens {
  return {
    input: asAmount(usage.input_tokens),
    cacheRead: asAmount(usage.cache_read_input_tokens),
    cacheWrite: asAmount(usage.cache_creation_input_tokens),
    output: asAmount(usage.output_tokens),
  };
}

function modelTokens(usage: Json): Tokens {
  return {
    input: asAmount(usage.inputTokens),
    cacheRead: asAmount(usage.cacheReadInputTokens),
    cacheWrite: asAmount(usage.cacheCreationInputTokens),
    output: asAmount(usage.outputTokens),
  };
}

function read(tally: Tally): StreamReader {
  let streaming: { id: string; model: string; usage: Json } = { id: '', model: '', usage: {} };
  let resetAtMs = 0;

  function fail(event: Json, message: string): void {
    const kind = KINDS.get(event.api_error) ?? KINDS.get(event.error) ?? KINDS.get(event.subtype);
    // Older versions call a plan's limit a plain rate limit; the rejection just before tells them apart.
    const limited = resetAtMs > 0 && (kind === 'usage-limit' || event.error === 'rate_limit');
    const status = asAmount(event.api_error_status ?? event.error_status);
    tally.fail(limited ? { kind: 'usage-limit', message, resetAtMs } : { kind, message, status });
  }

  function system(event: Json): void {
    if (event.subtype === 'init') tally.useModel(asText(event.model));
    if (event.subtype === 'permission_denied') tally.tools.end(asText(event.tool_use_id), 'denied');
    if (event.subtype === 'compact_boundary') tally.notice('The context was compacted');
    if (event.subtype === 'api_retry') {
      const cause = `${asAmount(event.error_status) || 'no response'} ${asText(event.error)}`;
      fail({ api_error: KINDS.has(event.error) ? undefined : 'connection_failed', ...event }, `API error: ${cause}`);
    }
  }

  function rateLimit(info: Json): void {
    // Older versions tell only of the window that is nearly used up.
    const windows = { [asText(info.rateLimitType)]: info, ...asObject(info.unifiedWindows) };
    for (const [key, name] of WINDOW_NAMES) {
      const { utilization, resetsAt } = asObject(windows[key]);
      if (typeof utilization === 'number') tally.noteWindow(name, 100 * utilization, asAmount(resetsAt));
    }
    // With extra usage switched on, a rejected plan window does not stop anything.
    const rejected =
      info.status === 'rejected' && !info.isUsingOverage && !asText(info.overageStatus).startsWith('allowed');
    resetAtMs = rejected ? asAmount(info.resetsAt) * 1000 : 0;
    if (rejected) tally.fail({ kind: 'usage-limit', message: 'Usage limit reached', resetAtMs });
    if (info.status === 'allowed_warning') tally.notice("Close to the plan's usage limit");
  }

  // Only the stream's last delta has a request's real output count.
  function partial(event: Json): void {
    if (event.type === 'message_start') {
      const message = asObject(event.message);
      streaming = { id: asText(message.id), model: asText(message.model), usage: asObject(message.usage) };
    } else if (event.type === 'message_delta') {
      const counts = Object.entries(asObject(event.usage)).filter(([, count]) => asAmount(count) > 0);
      streaming.usage = { ...streaming.usage, ...Object.fromEntries(counts) };
    } else return;
    if (streaming.id) tally.ledger.request({ ...streaming, tokens: requestTokens(streaming.usage) });
  }

  function assistant(event: Json): void {
    const message = asObject(event.message);
    const blocks = asObjects(message.content);
    const text = blocks.map((block) => (block.type === 'text' ? asText(block.text) : '')).join('');
    if (event.error) return fail(event, text);
    if (message.model !== '<synthetic>') {
      tally.progress();
      resetAtMs = 0;
      const id = asText(message.id);
      const tokens = requestTokens(asObject(message.usage));
      if (id === '' || id !== streaming.id) tally.ledger.request({ id, model: asText(message.model), tokens });
    }
    if (!event.parent_tool_use_id) tally.say(text);
    for (const block of blocks) {
      if (block.type === 'tool_use') tally.tools.start(asText(block.id), toolCall(block.name, block.input));
    }
  }

  function toolResults(event: Json): void {
    const action = asObject(event.tool_use_result).type === 'update' ? 'edit' : undefined;
    for (const block of asObjects(asObject(event.message).content)) {
      tally.tools.end(asText(block.tool_use_id), block.is_error ? 'failed' : 'done', action);
    }
  }

  function bill(event: Json): void {
    if (typeof event.total_cost_usd !== 'number') return;
    // `usage` leaves out subagents and compaction; `modelUsage` has everything.
    const models = asObjects(Object.values(asObject(event.modelUsage)));
    const tokens =
      models.length > 0 ? models.map(modelTokens).reduce(addTokens, NO_TOKENS) : requestTokens(asObject(event.usage));
    // Claude prices a model it does not know at its default model's rates.
    const guessed = models.some((usage) => usage.costBasis === 'unknown');
    tally.ledger.setFinalBill({
      tokens,
      costUsd: asAmount(event.total_cost_usd),
      costBasis: guessed ? 'estimated' : 'reported',
    });
  }

  function result(event: Json): void {
    bill(event);
    for (const denial of asObjects(event.permission_denials))
      tally.tools.deny(toolCall(denial.tool_name, denial.tool_input));
    const text = asText(event.result);
    // Claude reports API failures with subtype "success"; only is_error tells.
    if (!event.is_error && !asText(event.subtype).startsWith('error')) {
      tally.trouble = null;
      if (text) tally.finalText = text.slice(-MAX_FINAL_TEXT);
    } else if (asText(event.terminal_reason).startsWith('aborted')) {
      tally.interrupted = true;
    } else if (text !== tally.trouble?.message) {
      fail(event, text || (Array.isArray(event.errors) ? event.errors.map(asText).join('; ') : ''));
    }
    tally.complete = true;
  }

  return {
    event(event) {
      if (event.type === 'stream_event') partial(asObject(event.event));
      else if (event.type === 'assistant') assistant(event);
      else if (event.type === 'user') toolResults(event);
      else if (event.type === 'system') system(event);
      else if (event.type === 'rate_limit_event') rateLimit(asObject(event.rate_limit_info));
      else if (event.type === 'result') result(event);
    },
    end(_exitCode, stderr) {
      if (tally.complete || tally.answered) return;
      for (const message of plainLines(stderr)) {
        const remedy = REFUSALS.find(([pattern]) => pattern.test(message))?.[1];
        if (remedy) tally.fail({ kind: 'setup', message, remedy });
      }
    },
  };
}

export const claude: AgentAdapter = {
  name: 'claude',
  programs: ['claude'],
  install: 'Install Claude Code: npm install -g --allow-scripts=@anthropic-ai/claude-code @anthropic-ai/claude-code',
  login:
    "Run `claude` and type /login, or set a valid ANTHROPIC_API_KEY. Over SSH or from a service, a Mac's keychain is out " +
    'of reach: run `claude setup-token` and set CLAUDE_CODE_OAUTH_TOKEN.',
  loginQuery: () => ({ args: ['auth', 'status'], denial: /"loggedIn":\s*false|Not logged in/ }),
  reports: 'cost',
  reportsQuota: true,
  isBilledPerToken: (env) => firstSet(env, ...CLOUD_VARIABLES, ...KEY_VARIABLES) !== undefined,
  acceptsBudget: true,
  efforts: ['low', 'medium', 'high', 'xhigh', 'max'],
  stateDirs: (env) =>
    env.CLAUDE_CONFIG_DIR
      ? [inHome(env, env.CLAUDE_CONFIG_DIR)]
      : [inHome(env, '.claude'), inHome(env, '.claude.json')],
  credential,
  headless: (request) => ({
    argv: [
      request.program,
      ...['-p', '--output-format', 'stream-json', '--verbose', '--include-partial-messages'],
      // Claude refuses a budget of zero.
      ...option('--max-budget-usd', request.budgetUsd === undefined ? '' : String(Math.max(request.budgetUsd, 0.0001))),
      ...commonArgs(request, ATTENDED_TOOLS),
    ],
    // A background command would keep Claude alive long after its result.
    env: { CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1', ...shorterPrompt(request.env) },
  }),
  interactive: (request) => ({
    argv: [request.program, ...commonArgs(request), '--', promptArgument(request.prompt)],
    env: {},
  }),
  read,
};
