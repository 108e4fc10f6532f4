// Reserves a share of the budget for each call on a pool. A share counts as spent until its call is in the ledger.
import * as z from 'zod/mini';
import { readRecord, writeRecord } from '../../host/records.js';
import type { RunRef } from '../../loop/facts.js';
import { remainingUsd } from '../../loop/limits.js';
import { shareOf } from '../../loop/share.js';
import { addSpend, countTokens, NO_SPEND, NO_TOKENS, type Spend } from '../../loop/spend.js';
import { limitsOf, totalsOf } from '../store/budget.js';
import { shareSchema, type Share } from '../store/calls.js';
import { text } from '../store/fact-schemas.js';
import { Ledger } from '../store/ledger.js';
import { listLoops, runPath } from '../store/paths.js';
import { unendedRuns } from '../store/run-record.js';
import type { Run } from '../store/run.js';

/** By the id that the call will have in the ledger. */
const sharesSchema = z.record(text, shareSchema);
type Shares = z.infer<typeof sharesSchema>;

const pathOf = (ref: RunRef): string => runPath(ref, 'shares.json');
const readShares = (ref: RunRef): Shares => readRecord(pathOf(ref), sharesSchema) ?? {};

const heldShares = (ref: RunRef): Shares =>
  Object.fromEntries(Object.entries(readShares(ref)).filter(([id]) => !Ledger.of(ref.loop).has(id)));

const asSpend = ({ usd, tokens }: Share): Spend => ({
  costUsd: usd ?? 0,
  tokens: { ...NO_TOKENS, input: tokens ?? 0 },
  costBasis: 'estimated',
});

const totalOf = (shares: Shares): Spend => Object.values(shares).map(asSpend).reduce(addSpend, NO_SPEND);

/** What a call counts as when its host cannot say: its share, or what it was seen to spend if that is more. */
export function assumedSpend(share: Share, seen: Spend | null): Spend {
  const tokens = seen?.tokens ?? NO_TOKENS;
  const unseen = Math.max(0, (share.tokens ?? 0) - countTokens(tokens));
  return {
    costUsd: Math.max(share.usd ?? 0, seen?.costUsd ?? 0),
    tokens: { ...tokens, input: tokens.input + unseen },
    costBasis: share.usd === null ? 'unknown' : 'estimated',
  };
}

/** The call's share, which it may have already. Null while it must wait for another call to end. */
export function takeShare(run: Run, id: string): Share | null {
  const known = readShares(run.ref)[id];
  if (known) return known;
  const [limits, held] = [limitsOf(run), heldShares(run.ref)];
  const hasHomeCap = limits.maxDailyCostUsd || limits.maxMonthlyCostUsd;
  const everyRuns = hasHomeCap ? listLoops().flatMap(unendedRuns).map(heldShares) : [held];
  const heldUsd = everyRuns.map(totalOf).reduce(addSpend, NO_SPEND).costUsd;
  const totals = totalsOf(run, totalOf(held), heldUsd);
  const calls = Ledger.of(run.ref.loop)
    .rows()
    .filter((row) => row.run === run.ref.run && row.cut !== 'lost');
  const idleLanes = limits.parallel - Object.keys(held).length;
  const usd = shareOf({
    free: remainingUsd(limits, totals),
    idleLanes,
    largestCall: Math.max(0, ...calls.map(({ costUsd }) => costUsd)),
    callCap: run.settings()['max-call-cost'] || Infinity,
    othersHaveShares: heldUsd > 0,
  });
  const tokens = shareOf({
    free: limits.maxTokens > 0 ? limits.maxTokens - countTokens(totals.spend.tokens) : Infinity,
    idleLanes,
    largestCall: Math.max(0, ...calls.map((row) => countTokens(row.tokens))),
    callCap: Infinity,
    othersHaveShares: Object.keys(held).length > 0,
  });
  if (usd === null || tokens === null) return null;
  const share = { usd: usd < Infinity ? usd : null, tokens: tokens < Infinity ? Math.floor(tokens) : null };
  writeRecord(pathOf(run.ref), { ...held, [id]: share });
  return share;
}

/** For a call that was never made. */
export function returnShare({ ref }: Run, id: string): void {
  writeRecord(pathOf(ref), Object.fromEntries(Object.entries(heldShares(ref)).filter(([each]) => each !== id)));
}
