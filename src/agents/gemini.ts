import { join } from 'node:path';
import type { Tokens } from '../loop/spend.js';
import { option, preparedBy, promptArgument, simpleCommands } from './command-line.js';
import { apiKey, inHome, OWN_LOGIN } from './environment.js';
import { developPolicy } from './gemini-policy.js';
import { asAmount, asObject, asText, type Json } from './json.js';
import type { Tally } from './tally.js';
import { MAX_FINAL_TEXT, Tail } from './text.js';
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
  ['read_file', 'read'],
  ['write_file', 'create'],
  ['replace', 'edit'],
  ['run_shell_command', 'run'],
]);

const APPROVAL_MODES = { read: 'default', edit: 'auto_edit', develop: 'auto_edit', all: 'yolo' };

const geminiHome = (env: Environment): string => inHome(env, env.GEMINI_CLI_HOME ?? '', '.gemini');

function invoke(request: AgentRequest, before: string[], after: string[]): Invocation {
  const { permission, scratchDir, env } = request;
  const policyFile = join(scratchDir, '.gemini-policy.toml');
  // Naming any policy drops the user's own, unless their folder is named too.
  const policies = permission === 'develop' ? [join(geminiHome(env), 'policies'), policyFile] : [];
  const commands = permission === 'read' || permission === 'edit' ? simpleCommands(request.allowedCommands) : [];
  const argv = [
    request.program,
    ...before,
    // Without it, Gemini exits in any folder that nobody has marked as trusted.
    '--skip-trust',
    ...['--approval-mode', APPROVAL_MODES[permission]],
    // The list is split at commas. A rule is a prefix, so one that is cut short at a word still covers its command.
    ...commands.map((command) => `--allowed-tools=run_shell_command(${command.replace(/\s+\S*,.*$/s, '')})`),
    ...policies.map((path) => `--policy=${path}`),
    ...option('--include-directories', scratchDir),
    ...option('--model', request.model),
    ...request.extraArgs,
    ...after,
  ];
  if (permission !== 'develop') return { argv, env: {} };
  const writePolicy = 'printf %s "$RALPH_AGENT_POLICY" >"$0" || exit; unset RALPH_AGENT_POLICY';
  return { argv: preparedBy(writePolicy, policyFile, argv), env: { RALPH_AGENT_POLICY: developPolicy(request) } };
}

/** The reported input includes cached tokens, and only the total includes thinking. */
function tokensOf(input: unknown, cached: unknown, output: unknown, total: unknown): Tokens {
  return {
    input: Math.max(0, asAmount(input) - asAmount(cached)),
    cacheRead: asAmount(cached),
    cacheWrite: 0,
    output: Math.max(asAmount(output), asAmount(total) - asAmount(input)),
  };
}

function read(tally: Tally, { env }: TranscriptOptions): StreamReader {
  // Text comes in fragments that can split a token, and nothing marks the end of a message.
  let message = new Tail(MAX_FINAL_TEXT);

  function endMessage(): void {
    tally.say(message.toString());
    message = new Tail(MAX_FINAL_TEXT);
  }

  function toolUse(event: Json): void {
    const { file_path, command, pattern, dir_path, query } = asObject(event.parameters);
    const name = asText(event.tool_name);
    const target = asText(file_path ?? command ?? pattern ?? dir_path ?? query);
    tally.progress();
    endMessage();
    tally.tools.start(asText(event.tool_id), { name, action: ACTIONS.get(name) ?? 'other', target });
  }

  function toolResult(event: Json): void {
    // Tools that would need approval are not offered at all.
    const denied = /^(tool_not_registered|policy_violation)$/.test(asText(asObject(event.error).type));
    tally.tools.end(asText(event.tool_id), denied ? 'denied' : event.status === 'success' ? 'done' : 'failed');
  }

  function result(event: Json): void {
    endMessage();
    const stats = asObject(event.stats);
    const models = Object.entries(asObject(stats.models));
    tally.ledger.total(
      (models.length > 0 ? models : [['', stats] as const]).map(([model, value]) => {
        const counts = asObject(value);
        return [model, tokensOf(counts.input_tokens, counts.cached, counts.output_tokens, counts.total_tokens)];
      }),
    );
    const error = asText(asObject(event.error).message);
    if (event.status === 'success') tally.trouble = null;
    else if (error || !tally.trouble) tally.fail({ message: error });
    tally.complete = true;
  }

  return {
    event(event) {
      if (event.type === 'init') {
        tally.useModel(asText(event.model));
        const id = asText(event.session_id).slice(0, 8);
        if (id) tally.usageLog = { dir: inHome(env, geminiHome(env), 'tmp'), suffix: `-${id}.jsonl` };
      } else if (event.type === 'message' && event.role === 'assistant') {
        tally.progress();
        message.add(asText(event.content));
      } else if (event.type === 'tool_use') toolUse(event);
      else if (event.type === 'tool_result') toolResult(event);
      else if (event.type === 'error' && event.severity === 'error') tally.fail({ message: asText(event.message) });
      else if (event.type === 'error') tally.notice(asText(event.message));
      else if (event.type === 'result') result(event);
    },
    usage(record) {
      if (!record.tokens) return;
      const { input, cached, output, total } = asObject(record.tokens);
      tally.ledger.request({
        id: asText(record.id),
        model: asText(record.model),
        tokens: tokensOf(input, cached, output, total),
      });
    },
    end(exitCode, stderr) {
      endMessage();
      if (exitCode === 55) {
        const remedy = 'Pass --skip-trust to gemini, or set GEMINI_CLI_TRUST_WORKSPACE=true.';
        tally.fail({ kind: 'setup', message: 'Gemini CLI is not running in a trusted directory', remedy });
      } else if (exitCode === 41 && !tally.trouble) {
        tally.fail({ kind: 'auth', message: stderr.replace(/^(YOLO|Warning:).*$/gm, '').slice(-500) });
      } else if (exitCode !== null && tally.trouble?.kind === 'error') {
        // An API error exits with its HTTP status modulo 256.
        tally.fail({ message: tally.trouble.message, status: exitCode >= 144 ? exitCode + 256 : 0 });
      }
    },
  };
}

export const gemini: AgentAdapter = {
  name: 'gemini',
  programs: ['gemini'],
  install: 'Install Gemini CLI: npm install -g @google/gemini-cli',
  login: 'Run `gemini` and sign in, or set a valid GEMINI_API_KEY.',
  reports: 'tokens',
  acceptsBudget: false,
  efforts: [],
  modelAliases: ['auto', 'pro', 'flash', 'flash-lite'],
  stateDirs: (env) => [geminiHome(env)],
  credential: (env) => apiKey(env, 'GEMINI_API_KEY', 'GOOGLE_API_KEY') ?? OWN_LOGIN,
  headless: (request) => invoke(request, ['--output-format', 'stream-json'], []),
  interactive: (request) => invoke(request, [], [promptArgument(request.prompt, '--prompt-interactive=')]),
  read,
};
