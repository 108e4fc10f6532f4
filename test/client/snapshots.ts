import type { Snapshot } from '../../src/service/cluster/snapshot.js';
import type { CallFacts, IterationSummary, Live, Verdict } from '../../src/loop/facts.js';
import { NO_TOKENS, type Spend } from '../../src/loop/spend.js';
import { blankStatus, type LoopStatus } from '../../src/loop/status.js';

export const START_MS = Date.parse('2030-01-01T00:00:00Z');

export const spent = (costUsd: number, input = costUsd * 1e5): Spend => ({
  tokens: { ...NO_TOKENS, input },
  costUsd,
  costBasis: 'reported',
});

export const running = (seq: number, title = `Task ${seq}`) => ({ seq, iteration: seq, title, lane: null });

export const doing = (seq: number, actions: string[], spend: Spend | null = null): Live => ({
  seq,
  actions,
  actionCount: actions.length,
  spend,
});

export function judged(seq: number, verdict: Verdict, call: Partial<CallFacts> = {}): IterationSummary {
  return {
    seq,
    iteration: seq,
    task: { key: `k${seq}`, title: `Task ${seq}` },
    verdict,
    verified: true,
    summary: 'Judged.',
    notes: [],
    commit: null,
    call: {
      agent: 'claude',
      model: null,
      cut: null,
      trouble: null,
      durationMs: 60_000,
      toolCalls: 3,
      denied: [],
      files: { read: 2, created: 1, edited: 0 },
      ...spent(0.5),
      ...call,
    },
  };
}

export function snapshot(status: Partial<LoopStatus>, live: Live[] = [], outage: string | null = null): Snapshot {
  const blank = blankStatus({ loop: 'shop-abc123@laptop', run: 'r1', phase: 'build' });
  const tasks = { total: 4, done: 1, open: 3, blocked: 0 };
  return { status: { ...blank, startedAt: new Date(START_MS).toISOString(), tasks, ...status }, live, outage };
}
