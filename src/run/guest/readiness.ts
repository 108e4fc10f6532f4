// Which runs a host is ready for. This is kept in memory only, so restarting a host's worker has it tested again at
// once.
import { messageOf } from '../../loop/errors.js';
import type { RunRef } from '../../loop/facts.js';
import type { HostReport, HostReadiness } from '../../loop/pool.js';
import type { Trouble } from '../../loop/trouble.js';
import { reserveOf } from '../agent/reserve.js';
import type { Guest } from './guest.js';
import { prove } from './proof.js';

const FIRST_RETRY_MS = 2000;
const LONGEST_RETRY_MS = 60_000;
/** A host spends at most about a tenth of its time on proofs that fail. */
const REST_PER_PROOF = 10;
/** For a usage limit that names no time. */
const UNSTATED_RESET_MS = 5 * 60_000;
const RESET_MARGIN_MS = 2000;
const MOST_RUNS = 50;

interface Entry extends HostReadiness {
  ref: RunRef;
  /** Its main agent. */
  agent: string | null;
  failures: number;
  retryAtMs: number;
  isProving: boolean;
}

const keyOf = ({ loop, run }: RunRef): string => `${loop} ${run}`;

export class Readiness {
  private readonly entries = new Map<string, Entry>();
  private readonly limits = new Map<string, { untilMs: number; message: string }>();

  constructor(private readonly say: (line: string) => void) {}

  get proofs(): number {
    return [...this.entries.values()].filter(({ isProving }) => isProving).length;
  }

  isProving(ref: RunRef): boolean {
    return this.entries.get(keyOf(ref))?.isProving ?? false;
  }

  /** Whether the host takes this run's work now. If it has yet to prove itself, it begins to. `agent` is null for checks. */
  accepts(guest: Guest, agent: string | null): boolean {
    const entry = this.entryOf(guest.project);
    entry.agent = guest.project.agents[0]?.name ?? null;
    if (entry.state !== 'ready' && !entry.isProving && Date.now() >= entry.retryAtMs) void this.prove(guest, entry);
    if (entry.state !== 'ready') return false;
    const choice = guest.project.agents.find(({ name }) => name === agent);
    const reserve = choice && reserveOf(guest.run, choice);
    if (choice && reserve) this.noteLimit(guest, choice.name, reserve);
    return this.limitOf(agent) === null;
  }

  /** Without `retryMs` it is tried again ever more seldom. */
  leaveOut(ref: RunRef, reason: string, retryMs?: number): void {
    const entry = this.entryOf(ref);
    if (entry.reason !== reason) this.say(`Left out of ${ref.loop}: ${reason}`);
    const waitMs = retryMs ?? Math.min(FIRST_RETRY_MS * 2 ** entry.failures++, LONGEST_RETRY_MS);
    Object.assign(entry, { state: 'left-out', reason, retryAtMs: Date.now() + waitMs });
  }

  noteLimit({ run }: Guest, agent: string, { message, resetAtMs = 0 }: Trouble): void {
    const untilMs = resetAtMs > Date.now() ? resetAtMs + RESET_MARGIN_MS : Date.now() + UNSTATED_RESET_MS;
    if (!this.limitOf(agent)) this.say(`Taking no calls for ${agent} for a while: ${run.safe(message)}`);
    this.limits.set(agent, { untilMs, message: run.safe(message) });
  }

  /** For an offer that the key does not open. Anyone could have written it, so it undoes nothing that a sealed one began. */
  refuse(ref: RunRef): void {
    if (!this.entries.get(keyOf(ref))?.agent) this.leaveOut(ref, "Its RALPH_POOL_KEY is not the run's.", 0);
  }

  /** The runs of which it has read no offer. */
  refused(): RunRef[] {
    return [...this.entries.values()].flatMap(({ ref, agent }) => (agent ? [] : ref));
  }

  forget(ref: RunRef): void {
    this.entries.delete(keyOf(ref));
  }

  report(): HostReport['runs'] {
    return [...this.entries.values()].map(({ ref, state, reason, agent }) => {
      const limit = state === 'ready' && this.limitOf(agent);
      if (!limit) return { ...ref, state, reason };
      return { ...ref, state: 'limited', reason: limit.message, until: new Date(limit.untilMs).toISOString() };
    });
  }

  private limitOf(agent: string | null): { untilMs: number; message: string } | null {
    const limit = this.limits.get(agent ?? '');
    return limit && limit.untilMs > Date.now() ? limit : null;
  }

  private entryOf({ loop, run }: RunRef): Entry {
    const ref = { loop, run };
    const fresh: Entry = {
      ref,
      agent: null,
      state: 'proving',
      reason: null,
      failures: 0,
      retryAtMs: 0,
      isProving: false,
    };
    const entry = this.entries.get(keyOf(ref)) ?? fresh;
    this.entries.set(keyOf(ref), entry);
    // Offers that the key does not open may name any number of runs.
    for (const [key, { agent }] of this.entries) if (this.entries.size > MOST_RUNS && !agent) this.entries.delete(key);
    return entry;
  }

  private async prove(guest: Guest, entry: Entry): Promise<void> {
    const beganMs = Date.now();
    entry.isProving = true;
    try {
      guest.admit();
      await prove(guest);
      Object.assign(entry, { state: 'ready', reason: null });
      this.say(`Ready for ${entry.ref.loop}.`);
    } catch (error) {
      this.leaveOut(entry.ref, guest.run.safe(messageOf(error), 400));
      entry.retryAtMs = Math.max(
        entry.retryAtMs,
        Date.now() + REST_PER_PROOF * Math.min(Date.now() - beganMs, LONGEST_RETRY_MS),
      );
    } finally {
      entry.isProving = false;
    }
  }
}
