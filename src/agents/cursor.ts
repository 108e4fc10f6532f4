// Written from Cursor's documentation; unlike the other adapters, it has never been run against the real CLI.
import { fitsInArgument, option, promptArgument } from './command-line.js';
import { firstSet, inHome, inXdg, OWN_LOGIN } from './environment.js';
import { asAmount, asObject, asObjects, asText, type Json } from './json.js';
import { noPushEnv } from './permissions/no-push.js';
import type { Tally } from './tally.js';
import type { AgentAdapter, AgentRequest, Environment, StreamReader, ToolAction } from './types.js';

const ACTIONS = new Map<string, ToolAction>([
  ['read', 'read'],
  ['write', 'create'],
  ['edit', 'edit'],
  ['delete', 'edit'],
  ['shell', 'run'],
]);

/**
 * Commands can be allowed or denied only in Cursor's own config file. Its sandbox is left to that file too, because
 * asking for it is fatal wherever it cannot start.
 */
const PERMISSIONS = { read: ['--mode', 'ask'], edit: [], develop: ['--force'], all: ['--force'] };

const permissionEnv = ({ permission, env, allowedCommands }: AgentRequest): Environment =>
  permission === 'develop' ? noPushEnv(env, allowedCommands) : {};

function commonArgs(request: AgentRequest): string[] {
  return [
    ...PERMISSIONS[request.permission],
    ...option('--model', request.model),
    ...option('--mode', request.permission === 'read' ? undefined : request.mode),
    ...request.extraArgs,
  ];
}

function read(tally: Tally): StreamReader {
  function toolCall(event: Json): void {
    const calls = Object.entries(asObject(event.tool_call));
    const [key = '', value] = calls.find(([name]) => name.endsWith('ToolCall') || name === 'function') ?? [];
    const call = asObject(value);
    const id = asText(event.call_id);
    if (event.subtype === 'started') {
      const name = asText(call.name) || key.replace(/ToolCall$/, '');
      const { path, command, pattern } = asObject(call.args);
      tally.tools.start(id, { name, action: ACTIONS.get(name) ?? 'other', target: asText(path ?? command ?? pattern) });
    } else if (event.subtype === 'completed') {
      const { success, rejected } = asObject(call.result);
      tally.tools.end(id, rejected ? 'sandboxed' : success ? 'done' : 'failed');
    }
  }

  function result(event: Json): void {
    const usage = asObject(event.usage);
    const tokens = {
      input: asAmount(usage.inputTokens),
      cacheRead: asAmount(usage.cacheReadTokens),
      cacheWrite: asAmount(usage.cacheWriteTokens),
      output: asAmount(usage.outputTokens),
    };
    tally.ledger.total([['', tokens]]);
    // `result` joins every message, so it is the last one only when there was no other.
    if (event.is_error) tally.fail({ message: asText(event.result) });
    else if (tally.finalText === '') tally.say(asText(event.result));
    tally.answered ||= !event.is_error;
    tally.complete = true;
  }

  return {
    event(event) {
      if (event.type === 'system') tally.useModel(asText(event.model));
      else if (event.type === 'assistant') {
        tally.progress();
        const blocks = asObjects(asObject(event.message).content);
        tally.say(blocks.map((block) => asText(block.text)).join(''));
      } else if (event.type === 'tool_call') toolCall(event);
      else if (event.type === 'result') result(event);
    },
    end(_exitCode, stderr) {
      const message = /Sandbox mode is enabled but not available[^\n]*/.exec(stderr)?.[0];
      if (message && !tally.answered)
        tally.fail({ kind: 'setup', message, remedy: 'Run `cursor-agent sandbox disable`.' });
    },
  };
}

export const cursor: AgentAdapter = {
  name: 'cursor',
  // It is also installed as `agent`, a name that too many other programs have.
  programs: ['cursor-agent'],
  install: 'Install the Cursor CLI from https://cursor.com/cli; if it is installed as `agent`, pass --agent-bin agent.',
  login: 'Run `cursor-agent login`, or set a valid CURSOR_API_KEY.',
  // Tokens are read when present, but they are undocumented, so no cap may rest on them.
  reports: 'nothing',
  acceptsBudget: false,
  efforts: [],
  stateDirs: (env) => [
    inHome(env, env.CURSOR_CONFIG_DIR || '.cursor'),
    inXdg(env, 'CONFIG', 'cursor'),
    inXdg(env, 'DATA', 'cursor-agent'),
  ],
  credential: (env) =>
    firstSet(env, 'CURSOR_API_KEY') ? 'API key from CURSOR_API_KEY (billed to its Cursor plan)' : OWN_LOGIN,
  headless: (request) => ({
    argv: [
      request.program,
      '-p',
      '--output-format',
      'stream-json',
      '--trust',
      ...commonArgs(request),
      // An argument is the documented way in. Users report that it reads stdin when there is none.
      ...(fitsInArgument(request.prompt) ? ['--', promptArgument(request.prompt)] : []),
    ],
    env: permissionEnv(request),
  }),
  interactive: (request) => ({
    argv: [request.program, ...commonArgs(request), '--', promptArgument(request.prompt)],
    env: permissionEnv(request),
  }),
  read,
};
