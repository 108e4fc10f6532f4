import { addSpend, addTokens, countTokens, NO_SPEND, NO_TOKENS, type Spend, type Tokens } from '../loop/spend.js';
import { priceRequest, priceTotal } from './prices.js';

/** Only recent requests are ever restated, so older ones are folded into a sum. */
const OPEN_REQUESTS = 500;

function estimated(tokens: Tokens, costUsd: number | null): Spend {
  if (countTokens(tokens) === 0) return NO_SPEND;
  return { tokens, costUsd: costUsd ?? 0, costBasis: costUsd === null ? 'unknown' : 'estimated' };
}

function excess(a: Tokens, b: Tokens): Tokens {
  return {
    input: Math.max(0, a.input - b.input),
    cacheRead: Math.max(0, a.cacheRead - b.cacheRead),
    cacheWrite: Math.max(0, a.cacheWrite - b.cacheWrite),
    output: Math.max(0, a.output - b.output),
  };
}

/** What one call has spent, from whichever of three kinds of figure its CLI gives. */
export class Ledger {
  private closed = NO_SPEND;
  private readonly open = new Map<string, Spend>();
  private totals: [model: string, tokens: Tokens][] = [];
  private unnamed = 0;

  constructor(
    private readonly defaultModel: () => string,
    private readonly now: () => number,
  ) {}

  /** One model request. A later entry with the same id replaces the earlier one. */
  request(entry: { id: string; tokens: Tokens; model?: string; costUsd?: number }): void {
    const { id, tokens, model, costUsd } = entry;
    const spend: Spend = costUsd
      ? { tokens, costUsd, costBasis: 'reported' }
      : estimated(tokens, priceRequest(model || this.defaultModel(), tokens, this.now()));
    this.open.set(id.slice(0, 200) || `#${this.unnamed++}`, spend);
    for (const [oldestId, oldest] of this.open) {
      if (this.open.size <= OPEN_REQUESTS) break;
      this.closed = addSpend(this.closed, oldest);
      this.open.delete(oldestId);
    }
  }

  /** The whole call's tokens by model. They cover the same requests as the entries, and fill in any that are missing. */
  total(byModel: [model: string, tokens: Tokens][]): void {
    this.totals = byModel;
  }

  /** The CLI's own bill for everything so far, which replaces every estimate. */
  setFinalBill(spend: Spend): void {
    this.closed = spend;
    this.open.clear();
  }

  spend(): Spend {
    const itemised = [...this.open.values()].reduce(addSpend, addSpend(NO_SPEND, this.closed));
    const missing = excess(this.totals.map(([, tokens]) => tokens).reduce(addTokens, NO_TOKENS), itemised.tokens);
    if (countTokens(missing) === 0) return itemised;

    const price = (model: string, tokens: Tokens): Spend =>
      estimated(tokens, priceTotal(model || this.defaultModel(), tokens, this.now()));
    const whole = this.totals.map(([model, tokens]) => price(model, tokens)).reduce(addSpend, NO_SPEND);
    // Entries know which requests were long enough to cost more; totals know every model. Neither overstates.
    return {
      tokens: addTokens(itemised.tokens, missing),
      costUsd: Math.max(itemised.costUsd, whole.costUsd),
      costBasis: whole.costBasis,
    };
  }
}
