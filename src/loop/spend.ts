/** `input` never includes cached tokens; `output` includes reasoning tokens. */
export interface Tokens {
  input: number;
  cacheRead: number;
  cacheWrite: number;
  output: number;
}

/** Reported by the agent, estimated from tokens and list prices, or unknown (counted as 0). */
export type CostBasis = 'reported' | 'estimated' | 'unknown';

export interface Spend {
  tokens: Tokens;
  costUsd: number;
  costBasis: CostBasis;
}

export const NO_TOKENS: Tokens = { input: 0, cacheRead: 0, cacheWrite: 0, output: 0 };
export const NO_SPEND: Spend = { tokens: NO_TOKENS, costUsd: 0, costBasis: 'reported' };

export function addTokens(a: Tokens, b: Tokens): Tokens {
  return {
    input: a.input + b.input,
    cacheRead: a.cacheRead + b.cacheRead,
    cacheWrite: a.cacheWrite + b.cacheWrite,
    output: a.output + b.output,
  };
}

export function countTokens(tokens: Tokens): number {
  return tokens.input + tokens.cacheRead + tokens.cacheWrite + tokens.output;
}

/** Sums dollars without binary dust, so that ten calls of $0.10 reach a cap of $1. */
export function addUsd(a: number, b: number): number {
  return Math.round((a + b) * 1e9) / 1e9;
}

/** A total is only as certain as its least certain part. */
export function addSpend(a: Spend, b: Spend): Spend {
  const weakest = (['unknown', 'estimated'] as const).find((basis) => a.costBasis === basis || b.costBasis === basis);
  return {
    tokens: addTokens(a.tokens, b.tokens),
    costUsd: addUsd(a.costUsd, b.costUsd),
    costBasis: weakest ?? 'reported',
  };
}
