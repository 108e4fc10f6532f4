import { pathToFileURL } from 'node:url';
import type { TroubleKind } from '../loop/trouble.js';
import { option, promptArgument, simpleCommands } from './command-line.js';
import { apiKey, inXdg, OWN_LOGIN } from './environment.js';
import { asAmount, asObject, asObjects, asText, parseObject, type Json } from './json.js';
import { packageFile } from './package-file.js';
import { DEVELOP_PROGRAMS, FORBIDDEN, LOOKING } from './permissions/commands.js';
import { policyOf } from './permissions/hook.js';
import { isRefusal } from './permissions/judge.js';
import type { Tally } from './tally.js';
import type { AgentAdapter, AgentRequest, Invocation, StreamReader, ToolAction } from './types.js';

const ACTIONS = new Map<string, ToolAction>([
  ['read', 'read'],
  ['write', 'create'],
  ['edit', 'edit'],
  ['multiedit', 'edit'],
  ['apply_patch', 'edit'],
  ['bash', 'run'],
]);

const KINDS = new Map<unknown, TroubleKind>([
  ['ProviderAuthError', 'auth'],
  ['ContextOverflowError', 'context'],
]);

/** It compacts and tries again without end when the context still does not fit. */
const MAX_OVERFLOWS = 3;

const each = (patterns: string[], verdict: string): Json =>
  Object.fromEntries(patterns.map((pattern) => [pattern, verdict]));

/** Left alone, OpenCode asks before it reads an env file. Those for tests and as samples hold no secret. */
const ENV_FILE_RULES = {
  ...each(['*.env', '*.env.*'], 'deny'),
  ...each(
    [
      '*.env.example',
      '*.env.sample',
      '*.env.template',
      '*.env.dist',
      '*.env.defaults',
      '*.env.test',
      '*.env.testing',
      '*.env.ci',
    ],
    'allow',
  ),
};

const withArguments = (commands: string[]): string[] => commands.map((command) => `${command} *`);

/** The last matching rule wins. */
function shellRules({ permission, allowedCommands }: AgentRequest): Json {
  const own = simpleCommands(allowedCommands);
  const listed = each(permission === 'read' ? own : withArguments(own), 'allow');
  if (permission !== 'develop') {
    // OpenCode has no idea of a harmless command.
    return { '*': 'deny', ...each(withArguments(LOOKING), 'allow'), '*>*': 'deny', '* --output*': 'deny', ...listed };
  }
  // Wide enough for scripts and for variables before a command. The plugin then looks closely.
  return {
    '*': 'deny',
    ...each([...withArguments(DEVELOP_PROGRAMS), './*', '*/bin/*', '*/.bin/*', 'bin/*', 'scripts/*', '*=* *'], 'allow'),
    ...each(withArguments(FORBIDDEN), 'deny'),
    ...listed,
  };
}

function pluginEnv(request: AgentRequest): Invocation['env'] {
  const given = request.env.OPENCODE_CONFIG_CONTENT ?? '';
  const config = /^[\s{}]*$/.test(given) ? {} : parseObject(given);
  // A config that is not plain JSON is left as it is.
  if (!config) return {};
  const plugin = [config.plugin ?? [], pathToFileURL(packageFile('dist/bridges/opencode-plugin.js')).href].flat();
  return {
    OPENCODE_CONFIG_CONTENT: JSON.stringify({ ...config, plugin }),
    RALPH_AGENT_POLICY: JSON.stringify(policyOf(request)),
  };
}

/** Everything is "deny" and not "ask": an unanswered question ends the run, while a denial lets the agent go on. */
function permissionEnv(request: AgentRequest): Invocation['env'] {
  const { permission, scratchDir, env } = request;
  if (permission === 'all') return {};
  const rules = {
    read: ENV_FILE_RULES,
    edit: permission === 'read' ? 'deny' : 'allow',
    bash: shellRules(request),
    external_directory: { '*': 'deny', [`${scratchDir}/*`]: 'allow' },
  };
  return {
    OPENCODE_PERMISSION: JSON.stringify({ ...parseObject(env.OPENCODE_PERMISSION ?? ''), ...rules }),
    ...(permission === 'develop' && pluginEnv(request)),
  };
}

function commonArgs(request: AgentRequest): string[] {
  return [
    ...(request.permission === 'all' ? ['--auto'] : []),
    ...option('--model', request.model),
    ...option('--agent', request.mode),
    ...request.extraArgs,
  ];
}

function read(tally: Tally): StreamReader {
  let overflows = 0;
  let compacting = false;
  let compacted = false;

  function tool(part: Json): void {
    const state = asObject(part.state);
    const { filePath, command, pattern, url, description } = asObject(state.input);
    const metadata = asObject(state.metadata);
    // A tool that the rules remove altogether is reported under the name "invalid".
    const removed = part.tool === 'invalid' && /unavailable tool/.test(asText(asObject(state.input).error));
    const name = asText(removed ? asObject(state.input).tool : part.tool);
    const denied =
      removed || isRefusal(asText(state.error)) || /rejected permission|specified a rule/.test(asText(state.error));
    const action = metadata.exists === true ? 'edit' : (ACTIONS.get(name) ?? 'other');
    const target = asText(filePath ?? command ?? pattern ?? url ?? description);
    tally.tools.record({ name, action, target }, denied ? 'denied' : state.status === 'completed' ? 'done' : 'failed');
    if (state.status !== 'completed') return;
    for (const file of asObjects(metadata.files)) {
      tally.tools.touch(file.type === 'add' ? 'create' : 'edit', asText(file.filePath));
    }
  }

  function stepFinish(part: Json): void {
    const counts = asObject(part.tokens);
    const cache = asObject(counts.cache);
    const tokens = {
      input: asAmount(counts.input),
      cacheRead: asAmount(cache.read),
      cacheWrite: asAmount(cache.write),
      output: asAmount(counts.output) + asAmount(counts.reasoning),
    };
    tally.ledger.request({ id: asText(part.id), tokens, costUsd: asAmount(part.cost) });
    if (compacting) {
      compacting = false;
      return;
    }
    overflows = 0;
    tally.progress();
    tally.complete = part.reason !== 'tool-calls';
    // It exits 1 after any overflow, even one that it recovered from.
    tally.exitCodeMisleads = compacted;
  }

  function error({ name, data }: Json): void {
    const { message, statusCode } = asObject(data);
    const kind = KINDS.get(name);
    tally.fail({ kind, message: asText(message) || asText(name), status: asAmount(statusCode) });
    if (kind === 'context') {
      compacting = compacted = true;
      tally.hopeless = ++overflows >= MAX_OVERFLOWS;
    } else if (!tally.answered && tally.trouble?.kind === 'error' && /^Unexpected server error/.test(asText(message))) {
      // This is all it says about a model it does not know.
      const remedy = 'Check that --model is PROVIDER/MODEL as listed by `opencode models`.';
      tally.fail({ kind: 'setup', message: asText(message), remedy });
    }
  }

  return {
    event(event) {
      const part = asObject(event.part);
      if (event.type === 'step_start') tally.complete = false;
      // The summary made for compaction looks like any other text, and may repeat a completion token.
      else if (event.type === 'text' && !part.synthetic && !compacting) {
        tally.answered = true;
        tally.say(asText(part.text));
      } else if (event.type === 'tool_use') tool(part);
      else if (event.type === 'step_finish') stepFinish(part);
      else if (event.type === 'error') error(asObject(event.error));
    },
    end(exitCode, stderr) {
      // There is no last event, and a rejected permission ends the run in the middle of a turn.
      if (exitCode === 0 && tally.answered) tally.complete = true;
      // A bad flag gets the help text and no message.
      if (exitCode === 1 && !tally.answered && !tally.trouble && stderr.includes('opencode run [message..]')) {
        const remedy = 'Check --agent-arg, and that OpenCode is up to date.';
        tally.fail({ kind: 'setup', message: 'OpenCode refused its command line', remedy });
      }
    },
  };
}

export const opencode: AgentAdapter = {
  name: 'opencode',
  programs: ['opencode'],
  install: 'Install OpenCode: npm install -g --allow-scripts=opencode-ai opencode-ai',
  login: "Run `opencode auth login`, or set the provider's API key.",
  reports: 'cost',
  acceptsBudget: false,
  efforts: ['minimal', 'low', 'medium', 'high', 'xhigh', 'max'],
  silenceHint: "OpenCode prints nothing while it waits out a usage limit, so check the provider's quota.",
  stateDirs: (env) => (['DATA', 'STATE', 'CACHE', 'CONFIG'] as const).map((kind) => inXdg(env, kind, 'opencode')),
  credential(env) {
    const key = apiKey(
      env,
      'OPENCODE_API_KEY',
      'ANTHROPIC_API_KEY',
      'OPENAI_API_KEY',
      'OPENROUTER_API_KEY',
      'GEMINI_API_KEY',
    );
    return key ? `${key} or ${OWN_LOGIN}, depending on the model's provider` : OWN_LOGIN;
  },
  headless: (request) => ({
    // Without --dir it works in $PWD, and without --title it makes an extra request that it does not report.
    argv: [
      request.program,
      'run',
      '--format',
      'json',
      '--dir',
      request.cwd,
      '--title',
      'Ralph',
      ...option('--variant', request.effort),
      ...commonArgs(request),
    ],
    env: permissionEnv(request),
  }),
  interactive: (request) => ({
    argv: [request.program, request.cwd, ...commonArgs(request), promptArgument(request.prompt, '--prompt=')],
    env: permissionEnv(request),
  }),
  read,
};
