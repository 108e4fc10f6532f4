// The wire formats of the scripted model server: Anthropic Messages, OpenAI Responses, OpenAI chat and Gemini.
import type { Tokens } from '../../src/loop/spend.js';

export type Api = 'anthropic' | 'responses' | 'chat' | 'gemini';

export interface Reply {
  id: string;
  model: string;
  text: string;
  /** A string input marks a free-form tool. */
  call?: { name: string; input: object | string };
  usage: Tokens;
}

/** A reply as a stream of events, and as the one body that says the same. */
interface Encoded {
  body: object;
  events: Record<string, unknown>[];
}

export const ROUTES: [Api, RegExp][] = [
  ['anthropic', /\/messages$/],
  ['responses', /\/responses$/],
  ['chat', /\/chat\/completions$/],
  ['gemini', /generateContent$/i],
];

function anthropic({ id, model, text, call, usage: tokens }: Reply): Encoded {
  const usage = {
    input_tokens: tokens.input,
    cache_read_input_tokens: tokens.cacheRead,
    cache_creation_input_tokens: tokens.cacheWrite,
    output_tokens: tokens.output,
  };
  const use = call && { type: 'tool_use', id: `toolu_${id}`, ...call };
  const stop = { stop_reason: use ? 'tool_use' : 'end_turn', stop_sequence: null };
  const content = [{ type: 'text', text }, ...(use ? [use] : [])];
  const body = { id: `msg_${id}`, type: 'message', role: 'assistant', model, content, ...stop, usage };
  const block = (index: number, start: object, delta: object) => [
    { type: 'content_block_start', index, content_block: start },
    { type: 'content_block_delta', index, delta },
    { type: 'content_block_stop', index },
  ];
  const events = [
    {
      type: 'message_start',
      message: { ...body, content: [], stop_reason: null, usage: { ...usage, output_tokens: 1 } },
    },
    ...block(0, { type: 'text', text: '' }, { type: 'text_delta', text }),
    ...(use
      ? block(1, { ...use, input: {} }, { type: 'input_json_delta', partial_json: JSON.stringify(use.input) })
      : []),
    { type: 'message_delta', delta: stop, usage },
    { type: 'message_stop' },
  ];
  return { body, events };
}

function responses({ id, model, text, call, usage }: Reply): Encoded {
  const content = [{ type: 'output_text', text, annotations: [] }];
  const message = { type: 'message', id: `msg_${id}`, role: 'assistant', status: 'completed', content };
  const item = call && {
    id: `fc_${id}`,
    call_id: `call_${id}`,
    name: call.name,
    status: 'completed',
    ...(typeof call.input === 'string'
      ? { type: 'custom_tool_call', input: call.input }
      : { type: 'function_call', arguments: JSON.stringify(call.input) }),
  };
  const input = usage.input + usage.cacheRead;
  const body = {
    id: `resp_${id}`,
    object: 'response',
    model,
    status: 'completed',
    output: [message, ...(item ? [item] : [])],
    usage: {
      input_tokens: input,
      input_tokens_details: { cached_tokens: usage.cacheRead },
      output_tokens: usage.output,
      output_tokens_details: { reasoning_tokens: 0 },
      total_tokens: input + usage.output,
    },
  };
  const events = [
    { type: 'response.created', response: { id: body.id, model, status: 'in_progress', output: [] } },
    { type: 'response.output_item.added', output_index: 0, item: { ...message, content: [] } },
    { type: 'response.output_text.delta', item_id: message.id, output_index: 0, content_index: 0, delta: text },
    ...body.output.map((done, index) => ({ type: 'response.output_item.done', output_index: index, item: done })),
    { type: 'response.completed', response: body },
  ];
  return { body, events };
}

function chat({ id, model, text, call, usage: tokens }: Reply): Encoded {
  const input = tokens.input + tokens.cacheRead;
  const usage = {
    prompt_tokens: input,
    prompt_tokens_details: { cached_tokens: tokens.cacheRead },
    completion_tokens: tokens.output,
    total_tokens: input + tokens.output,
  };
  const head = { id: `chatcmpl-${id}`, created: 1, model };
  const calls = call && [
    {
      index: 0,
      id: `call_${id}`,
      type: 'function',
      function: { name: call.name, arguments: JSON.stringify(call.input) },
    },
  ];
  const message = { role: 'assistant', content: text, tool_calls: calls };
  const finish = { index: 0, finish_reason: call ? 'tool_calls' : 'stop' };
  const chunk = { ...head, object: 'chat.completion.chunk' };
  return {
    body: { ...head, object: 'chat.completion', choices: [{ ...finish, message }], usage },
    events: [
      { ...chunk, choices: [{ index: 0, delta: message, finish_reason: null }] },
      { ...chunk, choices: [{ ...finish, delta: {} }], usage },
    ],
  };
}

function gemini({ id, model, text, call, usage }: Reply): Encoded {
  const input = usage.input + usage.cacheRead;
  const parts = [{ text }, ...(call ? [{ functionCall: { name: call.name, args: call.input } }] : [])];
  const body = {
    responseId: id,
    modelVersion: model,
    candidates: [{ index: 0, content: { role: 'model', parts }, finishReason: 'STOP' }],
    usageMetadata: {
      promptTokenCount: input,
      cachedContentTokenCount: usage.cacheRead,
      candidatesTokenCount: usage.output,
      totalTokenCount: input + usage.output,
    },
  };
  return { body, events: [body] };
}

export const ENCODERS: Record<Api, (reply: Reply) => Encoded> = { anthropic, responses, chat, gemini };

export function unauthorized(api: Api): object {
  const message = 'Incorrect API key provided.';
  if (api === 'anthropic') return { type: 'error', error: { type: 'authentication_error', message } };
  if (api === 'gemini') return { error: { code: 401, status: 'UNAUTHENTICATED', message } };
  return { error: { type: 'invalid_api_key', code: 'invalid_api_key', message } };
}
