// How each CLI says the same few things, so that one test can run over the whole registry.
import { AGENTS } from '../../src/agents/registry.js';
import type { Line } from './replay.js';

interface Dialect {
  /** The agent's last message, and a clean ending. */
  answer(text: string): Line[];
  /** A failure that the CLI gives up on, with nothing but its wording to go by. */
  failure(message: string): Line[];
  /** A shell command that printed this. */
  toolOutput(output: string): Line[];
  /** The prompt, as the CLI repeats it. */
  echo(prompt: string): Line[];
}

const message = (type: string, text: string) => ({ type, message: { content: [{ type: 'text', text }] } });
const command = 'npm test';

const DIALECTS: Record<string, Dialect> = {
  claude: {
    answer: (text) => [
      message('assistant', text),
      { type: 'result', subtype: 'success', is_error: false, result: text },
    ],
    failure: (result) => [{ type: 'result', subtype: 'success', is_error: true, result }],
    toolOutput: (content) => [
      { type: 'assistant', message: { content: [{ type: 'tool_use', id: 't', name: 'Bash', input: { command } }] } },
      { type: 'user', message: { content: [{ type: 'tool_result', tool_use_id: 't', content, is_error: true }] } },
    ],
    echo: (prompt) => [message('user', prompt)],
  },
  opencode: {
    answer: (text) => [
      { type: 'text', part: { text } },
      { type: 'step_finish', part: { reason: 'stop' } },
    ],
    failure: (message) => [{ type: 'error', error: { name: 'APIError', data: { message } } }],
    toolOutput: (output) => [
      { type: 'tool_use', part: { tool: 'bash', state: { status: 'completed', input: { command }, output } } },
    ],
    echo: (text) => [{ type: 'text', part: { text, synthetic: true } }],
  },
  codex: {
    answer: (text) => [{ type: 'item.completed', item: { type: 'agent_message', text } }, { type: 'turn.completed' }],
    failure: (message) => [{ type: 'turn.failed', error: { message } }],
    toolOutput: (output) => [
      { type: 'item.completed', item: { type: 'command_execution', command, aggregated_output: output } },
    ],
    echo: (text) => [{ type: 'item.completed', item: { type: 'reasoning', text } }],
  },
  gemini: {
    answer: (content) => [
      { type: 'message', role: 'assistant', content, delta: true },
      { type: 'result', status: 'success' },
    ],
    failure: (message) => [{ type: 'result', status: 'error', error: { message } }],
    toolOutput: (output) => [
      { type: 'tool_use', tool_name: 'run_shell_command', tool_id: 't', parameters: { command } },
      { type: 'tool_result', tool_id: 't', status: 'success', output },
    ],
    echo: (content) => [{ type: 'message', role: 'user', content }],
  },
  copilot: {
    answer: (content) => [
      { type: 'assistant.message', data: { content } },
      { type: 'result', exitCode: 0 },
    ],
    failure: (message) => [
      { type: 'session.error', data: { errorType: 'query', message } },
      { type: 'result', exitCode: 1 },
    ],
    toolOutput: (content) => [
      { type: 'tool.execution_start', data: { toolCallId: 't', toolName: 'bash', arguments: { command } } },
      { type: 'tool.execution_complete', data: { toolCallId: 't', success: true, result: { content } } },
    ],
    echo: (content) => [{ type: 'user.message', data: { content } }],
  },
  cursor: {
    answer: (text) => [message('assistant', text), { type: 'result', is_error: false, result: text }],
    failure: (result) => [{ type: 'result', is_error: true, result }],
    toolOutput: (stdout) => [
      { type: 'tool_call', subtype: 'started', call_id: 't', tool_call: { shellToolCall: { args: { command } } } },
      {
        type: 'tool_call',
        subtype: 'completed',
        call_id: 't',
        tool_call: { shellToolCall: { result: { success: { stdout } } } },
      },
    ],
    echo: (prompt) => [message('user', prompt)],
  },
  acp: {
    answer: (text) => [
      { type: 'text', text },
      { type: 'stop', reason: 'end_turn' },
    ],
    failure: (message) => [{ type: 'error', message }],
    toolOutput: () => [{ type: 'tool', id: 't', name: 'execute', action: 'run', target: command }],
    echo: () => [{ type: 'working' }],
  },
  custom: {
    answer: (text) => text.split('\n'),
    failure: (message) => ['Starting work.', message],
    toolOutput: (output) => output.split('\n'),
    echo: (prompt) => prompt.split('\n'),
  },
};

export const ALL_AGENTS = AGENTS.map(({ name }) => name);

/** The agents that print events, and not plain text. */
export const JSON_AGENTS = ALL_AGENTS.filter((name) => name !== 'custom');

export function dialect(agent: string): Dialect {
  const found = DIALECTS[agent];
  if (!found) throw new Error(`Add ${agent} to test/agents/dialects.ts`);
  return found;
}
