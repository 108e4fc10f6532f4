import { calcPrice } from '@pydantic/genai-prices';
import { countTokens, type Tokens } from '../loop/spend.js';

/** Below every provider's threshold for long-context rates. */
const SHORT_REQUEST_TOKENS = 100_000;

/** `anthropic/claude-x` and Bedrock's `us.anthropic.claude-x` are listed as `claude-x`. */
function listedName(model: string): string {
  return model.slice(model.lastIndexOf('/') + 1).replace(/^(?:\w+\.)?anthropic\./, '');
}

/** The list price of one request in USD, from the library's bundled data; null for a model it does not list. */
export function priceRequest(model: string, tokens: Tokens, atMs: number): number | null {
  if (model === '') return null;
  const usage = {
    input_tokens: tokens.input + tokens.cacheRead + tokens.cacheWrite,
    cache_read_tokens: tokens.cacheRead,
    cache_write_tokens: tokens.cacheWrite,
    output_tokens: tokens.output,
  };
  try {
    return calcPrice(usage, listedName(model), { timestamp: new Date(atMs) })?.total_price ?? null;
  } catch {
    // The library throws on counts it finds inconsistent, and the counts are not ours.
    return null;
  }
}

/** The price of many requests' tokens added up, which must not be taken for one very long request. */
export function priceTotal(model: string, tokens: Tokens, atMs: number): number | null {
  const parts = Math.max(1, Math.ceil(countTokens(tokens) / SHORT_REQUEST_TOKENS));
  const share = (round: (count: number) => number): Tokens => ({
    input: round(tokens.input),
    cacheRead: round(tokens.cacheRead),
    cacheWrite: round(tokens.cacheWrite),
    output: round(tokens.output),
  });
  const each = priceRequest(
    model,
    share((count) => Math.floor(count / parts)),
    atMs,
  );
  const rest = priceRequest(
    model,
    share((count) => count % parts),
    atMs,
  );
  return each === null || rest === null ? null : each * parts + rest;
}

export function hasPrice(model: string): boolean {
  return priceRequest(model, { input: 1, cacheRead: 0, cacheWrite: 0, output: 1 }, Date.now()) !== null;
}
