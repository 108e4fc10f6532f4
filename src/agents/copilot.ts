import { createHash } from 'node:crypto';
import type { TroubleKind } from '../loop/trouble.js';
import { option, promptArgument, simpleCommands } from './command-line.js';
import { apiKey, firstSet, inHome, inXdg, OWN_LOGIN } from './environment.js';
import { asAmount, asObject, asObjects, asText, type Json } from './json.js';
import { packageFile } from './package-file.js';
import { hookCommand } from './permissions/hook.js';
import type { Tally } from './tally.js';
import type {
  AgentAdapter,
  AgentRequest,
  Environment,
  Invocation,
  StreamReader,
  ToolAction,
  TranscriptOptions,
} from './types.js';

const ACTIONS = new Map<string, ToolAction>([
  ['view', 'read'],
  ['create', 'create'],
  ['edit', 'edit'],
  ['apply_patch', 'edit'],
  ['bash', 'run'],
]);

const KINDS = new Map<unknown, TroubleKind>([
  ['authentication', 'auth'],
  ['authorization', 'auth'],
  ['quota', 'billing'],
  ['context_limit', 'context'],
  ['rate_limit', 'transient'],
]);

const copilotHome = (env: Environment): string => inHome(env, env.COPILOT_HOME || '.copilot');

/**
 * The stream names its session only at the very end, too late to follow the usage log, so we choose the id.
 * Copilot resumes a session whose id it knows: the scratch folder must be a new one for every call.
 */
function sessionId(scratchDir: string): string {
  const hex = createHash('sha256').update(scratchDir).digest('hex');
  return hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-4$3-8$4-$5');
}

/** Copilot's own rules approve a program, never a whole command line, so `read` needs the hook to be exact. */
const usesHook = ({ permission, allowedCommands }: AgentRequest): boolean =>
  permission === 'develop' || (permission === 'read' && allowedCommands.length > 0);

function permissionArgs(request: AgentRequest): string[] {
  const { permission, allowedCommands, scratchDir } = request;
  if (permission === 'all') return ['--allow-all'];
  const hook = usesHook(request) ? ['--plugin-dir', packageFile('assets/agents/copilot-plugin')] : [];
  if (permission === 'read') return ['--deny-tool=write', ...hook];
  const stems = simpleCommands(allowedCommands).map(
    (command) => command.replace(/^(\w+=\S*\s+)*/, '').split(/\s/)[0] ?? '',
  );
  const rules = [...new Set(stems)].map((stem) => `--allow-tool=shell(${stem}:*)`);
  return ['--allow-tool=write', ...rules, ...hook, ...option('--add-dir', scratchDir)];
}

const hookEnv = (request: AgentRequest): Invocation['env'] =>
  usesHook(request) ? { RALPH_AGENT_HOOK: hookCommand(request) } : {};

function commonArgs(request: AgentRequest): string[] {
  return [
    ...permissionArgs(request),
    ...option('--model', request.model),
    ...option('--agent', request.mode),
    ...option('--reasoning-effort', request.effort),
    ...request.extraArgs,
  ];
}

const FORGE_TOKENS = ['GH_TOKEN', 'GITHUB_TOKEN'];

function credential(env: Environment): string {
  if (env.COPILOT_PROVIDER_BASE_URL) {
    return apiKey(env, 'COPILOT_PROVIDER_API_KEY') ?? 'the provider at COPILOT_PROVIDER_BASE_URL';
  }
  const token = firstSet(env, 'COPILOT_GITHUB_TOKEN', ...FORGE_TOKENS);
  return token ? `GitHub token from ${token} (billed to its Copilot plan)` : OWN_LOGIN;
}

function read(tally: Tally, { env, scratchDir }: TranscriptOptions): StreamReader {
  function followSession(id: string): void {
    tally.usageLog = { dir: inHome(env, copilotHome(env), 'session-state', id), suffix: 'events.jsonl' };
  }

  function toolStart(data: Json): void {
    const { path, command, pattern, url, description } = asObject(data.arguments);
    const name = asText(data.toolName);
    const target = asText(path ?? command ?? pattern ?? url ?? description);
    tally.tools.start(asText(data.toolCallId), { name, action: ACTIONS.get(name) ?? 'other', target });
  }

  function toolEnd(data: Json): void {
    const denied = asObject(data.error).code === 'denied';
    tally.tools.end(asText(data.toolCallId), denied ? 'denied' : data.success ? 'done' : 'failed');
    for (const { kind, path } of asObjects(data.fileEdits))
      tally.tools.touch(kind === 'create' ? 'create' : 'edit', asText(path));
  }

  followSession(sessionId(scratchDir));
  return {
    event(event) {
      const data = asObject(event.data);
      const status = asAmount(data.statusCode);
      const fromSubagent = Boolean(event.agentId ?? data.parentToolCallId);
      if (event.type === 'assistant.message') {
        tally.progress();
        if (fromSubagent) return;
        tally.useModel(asText(data.model));
        tally.say(asText(data.content));
      } else if (event.type === 'tool.execution_start') toolStart(data);
      else if (event.type === 'tool.execution_complete') toolEnd(data);
      else if (event.type === 'model.call_failure' && !fromSubagent) {
        tally.fail({ message: asText(data.errorMessage), status, kind: status ? undefined : 'transient' });
      } else if (event.type === 'session.error') {
        tally.fail({ message: asText(data.message), status, kind: KINDS.get(data.errorType) });
      } else if (event.type === 'abort') tally.interrupted = true;
      else if (event.type === 'result') {
        if (/^[\w-]+$/.test(asText(event.sessionId))) followSession(asText(event.sessionId));
        if (event.exitCode && !tally.trouble) tally.fail({ message: 'Copilot reported a failure' });
        tally.complete = true;
      }
    },
    usage(record) {
      if (record.type !== 'session.usage_record') return;
      const usage = asObject(asObject(record.data).usage);
      const cacheRead = asAmount(usage.cacheReadTokens);
      const cacheWrite = asAmount(usage.cacheWriteTokens);
      const input = Math.max(0, asAmount(usage.inputTokens) - cacheRead - cacheWrite);
      const tokens = { input, cacheRead, cacheWrite, output: asAmount(usage.outputTokens) };
      tally.ledger.request({ id: asText(record.id), model: asText(usage.model), tokens });
    },
  };
}

export const copilot: AgentAdapter = {
  name: 'copilot',
  programs: ['copilot'],
  forgeTokens: FORGE_TOKENS,
  install: 'Install Copilot CLI: npm install -g @github/copilot',
  login: 'Run `copilot login`, or set a valid COPILOT_GITHUB_TOKEN or COPILOT_PROVIDER_API_KEY.',
  reports: 'tokens',
  acceptsBudget: false,
  efforts: ['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max'],
  modelAliases: ['auto'],
  // The program unpacks itself into the cache folder.
  stateDirs: (env) => [copilotHome(env), inXdg(env, 'CACHE', 'copilot')],
  credential,
  headless: (request) => ({
    argv: [
      request.program,
      ...['--output-format', 'json', '--no-ask-user', '--session-id', sessionId(request.scratchDir)],
      ...commonArgs(request),
    ],
    env: hookEnv(request),
  }),
  interactive: (request) => ({
    argv: [request.program, ...commonArgs(request), promptArgument(request.prompt, '--interactive=')],
    env: hookEnv(request),
  }),
  read,
};
