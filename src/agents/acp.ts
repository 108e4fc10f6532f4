// Any agent that speaks the Agent Client Protocol. The program that is run is src/bridges/acp, which prints these events.
import { NO_TOKENS } from '../loop/spend.js';
import type { TroubleKind } from '../loop/trouble.js';
import { shellCommand } from './command-line.js';
import { asAmount, asText, type Json } from './json.js';
import { packageFile } from './package-file.js';
import { policyOf } from './permissions/hook.js';
import type { Policy } from './permissions/judge.js';
import type { Tally } from './tally.js';
import { MAX_FINAL_TEXT, Tail } from './text.js';
import type { ToolCall, ToolEnd } from './tool-log.js';
import type { AgentAdapter, AgentRequest, Invocation, StreamReader, ToolAction } from './types.js';

/** The bridge's one argument, as JSON. The prompt is on its stdin. */
export interface BridgeRequest {
  argv: string[];
  policy: Policy;
  model?: string;
  mode?: string;
}

export type BridgeEvent =
  | { type: 'session'; model?: string }
  | { type: 'text'; text: string; messageId?: string | null }
  | { type: 'notice'; text: string }
  /** Something with nothing to show, such as thinking: it keeps the idle timeout away. */
  | { type: 'working' }
  | ({ type: 'tool'; id: string } & ToolCall)
  | { type: 'tool-end'; id: string; how: ToolEnd; action: ToolAction }
  | { type: 'cost'; usd: number }
  | { type: 'stop'; reason: string }
  | { type: 'error'; message: string; kind?: TroubleKind; remedy?: string; status?: number };

const ACTIONS: ToolAction[] = ['read', 'create', 'edit', 'run'];
const ENDS: ToolEnd[] = ['done', 'denied'];
const KINDS: TroubleKind[] = ['auth', 'setup'];

const STOPS = new Map<unknown, { kind: TroubleKind; message: string }>([
  ['max_tokens', { kind: 'context', message: 'it reached its limit of tokens' }],
  ['max_turn_requests', { kind: 'budget', message: 'it reached its limit of requests' }],
  ['refusal', { kind: 'error', message: 'it refused to go on' }],
]);

function read(tally: Tally): StreamReader {
  // Text comes in fragments, and only a tool call or a new id marks the end of a message.
  let message = new Tail(MAX_FINAL_TEXT);
  let messageId = '';

  function endMessage(): void {
    tally.say(message.toString());
    message = new Tail(MAX_FINAL_TEXT);
  }

  function text(event: Json): void {
    if (asText(event.messageId) !== messageId) endMessage();
    messageId = asText(event.messageId);
    tally.progress();
    message.add(asText(event.text));
  }

  function stop(reason: unknown): void {
    endMessage();
    const failure = STOPS.get(reason);
    if (failure) tally.fail(failure);
    tally.interrupted = reason === 'cancelled';
    tally.answered = tally.complete = true;
  }

  return {
    event(event) {
      const [id, action] = [asText(event.id), ACTIONS.find((known) => known === event.action) ?? 'other'];
      if (event.type === 'session') tally.useModel(asText(event.model));
      else if (event.type === 'text') text(event);
      else if (event.type === 'notice') tally.notice(asText(event.text));
      else if (event.type === 'tool') {
        tally.progress();
        endMessage();
        tally.tools.start(id, { name: asText(event.name), action, target: asText(event.target) });
      } else if (event.type === 'tool-end')
        tally.tools.end(id, ENDS.find((how) => how === event.how) ?? 'failed', action);
      else if (event.type === 'cost') {
        tally.ledger.setFinalBill({ tokens: NO_TOKENS, costUsd: asAmount(event.usd), costBasis: 'reported' });
      } else if (event.type === 'stop') stop(event.reason);
      else if (event.type === 'error') {
        const [kind, remedy] = [KINDS.find((known) => known === event.kind), asText(event.remedy) || undefined];
        tally.fail({ message: asText(event.message), kind, remedy, status: asAmount(event.status) });
      }
    },
    end: endMessage,
  };
}

function headless(request: AgentRequest): Invocation {
  const { program, extraArgs, model, mode } = request;
  const bridged: BridgeRequest = { argv: shellCommand(program, extraArgs), policy: policyOf(request), model, mode };
  return { argv: [process.execPath, packageFile('dist/bridges/acp/main.js'), JSON.stringify(bridged)], env: {} };
}

export const acp: AgentAdapter = {
  name: 'acp',
  programs: [],
  install: 'Set --agent-cmd to the command that starts the agent in ACP mode, such as `opencode acp`.',
  login: 'Log in with the agent that --agent-cmd starts, or set its API key.',
  reports: 'events',
  acceptsBudget: false,
  efforts: [],
  silenceHint: 'Check that --agent-cmd starts the agent in ACP mode, and that its quota is not used up.',
  stateDirs: () => [],
  credential: () => "the agent's own credentials",
  headless,
  lacksTerminal: true,
  interactive: headless,
  read,
};
