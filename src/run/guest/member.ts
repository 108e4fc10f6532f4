// A host's state in its pool: its slots, the leases that fill them, and the runs that those leases belong to.
import { setTimeout as sleep } from 'node:timers/promises';
import { hostName } from '../../host/home.js';
import { buildName } from '../../host/install.js';
import { messageOf, RalphError } from '../../loop/errors.js';
import type { RunRef } from '../../loop/facts.js';
import type { HostReport } from '../../loop/pool.js';
import { assignedSchema, claimSchema, offeredVersionSchema, offerSchema, openAs } from '../pool/messages.js';
import { sealAs, stopOrderSchema, type Assigned } from '../pool/messages.js';
import { halt, liftHalt } from '../store/halt.js';
import { Guest, type Host } from './guest.js';
import { GuestLease, type Surroundings } from './lease.js';
import { Readiness } from './readiness.js';

/** A host that wakes up answers claims that have long gone to another, so a slot is kept only this long. */
const RESERVED_MS = 8000;
const TURN_POLL_MS = 50;

/** What a host asks of Temporal. Each throws while the server is away. */
export interface HostLink {
  isLeaseOpen(assigned: Assigned): Promise<boolean>;
  isRunOpen(loop: string, firstRunId?: string): Promise<boolean>;
  /** Waits through an outage. */
  begin(assigned: Assigned): Promise<boolean>;
}

export class Member implements Surroundings {
  readonly readiness: Readiness;
  isDraining = false;
  private readonly leases = new Map<string, GuestLease>();
  private readonly waiting = new Set<GuestLease>();
  /** By lease, when its slot is given up. */
  private readonly reserved = new Map<string, number>();

  constructor(
    readonly host: Host,
    private readonly link: HostLink,
    readonly say: (line: string) => void,
  ) {
    this.readiness = new Readiness(say);
  }

  get busy(): number {
    for (const [id, untilMs] of this.reserved) if (untilMs < Date.now()) this.reserved.delete(id);
    return this.reserved.size + this.readiness.proofs + this.working.length;
  }

  get hasRoom(): boolean {
    return !this.isDraining && this.busy < this.host.slots;
  }

  get hasGuests(): boolean {
    return this.leases.size > 0 || this.readiness.report().some(({ state }) => state !== 'left-out');
  }

  /** Whether it could leave the pool now, and no lease would miss it. */
  get isIdle(): boolean {
    return this.busy === this.readiness.proofs && [...this.leases.values()].every(({ isDelivered }) => isDelivered);
  }

  /** Continues what an earlier worker of this home began. Returns how many leases that is. */
  adopt(): number {
    // A worker that was killed as it left may have halted a run that goes on. The sweep halts the others again.
    for (const { run } of Guest.list(this.host)) liftHalt(run);
    for (const lease of GuestLease.list(this)) this.start(lease);
    return this.leases.size;
  }

  /** Null to decline. `ref` is what the offer says of itself in the open, and serves only to tell why. */
  claim(ref: RunRef, sealed: string, execution: string): string | null {
    const { key } = this.host;
    const version = openAs(key, offeredVersionSchema, sealed)?.version;
    const offer = version === buildName() ? openAs(key, offerSchema, sealed) : null;
    const mismatch = `It has ralph-client ${buildName()}, and the home machine has ${version}. Install the same on both.`;
    if (!version) this.readiness.refuse(ref);
    else if (!offer) this.readiness.leaveOut(ref, mismatch, 0);
    if (!offer) return null;
    if (!this.hasRoom || !this.readiness.accepts(new Guest(this.host, offer.project), offer.agent)) return null;
    this.reserved.set(offer.lease, Date.now() + RESERVED_MS);
    return sealAs(key, claimSchema, { kind: 'claim', lease: offer.lease, execution, host: hostName() });
  }

  /** The lease that an assignment is for, begun if it is new. */
  take(sealed: string, execution: string): GuestLease {
    const assigned = openAs(this.host.key, assignedSchema, sealed);
    if (assigned?.host !== hostName() || assigned.execution !== execution)
      throw new RalphError("Refused: this needs an assignment for this host, sealed with the pool's key.");
    const known = this.leases.get(assigned.lease);
    if (known) return known;
    this.reserved.delete(assigned.lease);
    const taken = [...this.leases.values()].flatMap(({ isFinished, record }) => (isFinished ? [] : record.lane));
    let lane = 0;
    while (taken.includes(lane)) lane++;
    return this.start(new GuestLease(this, { assigned, startedAtMs: Date.now(), lane }));
  }

  stop(sealed: string): void {
    const order = openAs(this.host.key, stopOrderSchema, sealed);
    if (order?.cut) this.leases.get(order.lease)?.stop(order.cut);
  }

  report(): HostReport {
    return { slots: this.host.slots, busy: this.busy, isDraining: this.isDraining, runs: this.readiness.report() };
  }

  /** An assignment that comes after its slot was given up waits for another. */
  async turnOf(lease: GuestLease): Promise<void> {
    this.waiting.add(lease);
    while (this.working.filter((each) => !this.waiting.has(each)).length >= this.host.slots) await sleep(TURN_POLL_MS);
    this.waiting.delete(lease);
  }

  begin(assigned: Assigned): Promise<boolean> {
    return this.link.begin(assigned);
  }

  /** Ends and clears away whatever nobody waits for any more. A late call's work is pushed first. */
  async sweep(): Promise<void> {
    for (const lease of this.leases.values()) await this.sweepLease(lease);
    for (const guest of Guest.list(this.host)) {
      if (!(await this.link.isRunOpen(guest.project.loop, guest.project.firstRunId))) await this.dismiss(guest);
    }
    for (const ref of this.readiness.refused()) if (!(await this.link.isRunOpen(ref.loop))) this.readiness.forget(ref);
  }

  /** For a host that has drained. */
  async leave(): Promise<void> {
    for (const lease of this.leases.values()) await this.drop(lease);
    for (const guest of Guest.list(this.host)) while (!(await this.dismiss(guest))) await sleep(TURN_POLL_MS);
  }

  private get working(): GuestLease[] {
    return [...this.leases.values()].filter(({ isWorking }) => isWorking);
  }

  private start(lease: GuestLease): GuestLease {
    this.leases.set(lease.id, lease);
    lease.advance().catch(() => {});
    return lease;
  }

  private async sweepLease(lease: GuestLease): Promise<void> {
    if (await this.link.isLeaseOpen(lease.record.assigned)) return;
    lease.stop('stop');
    if (lease.isFinished) await this.drop(lease);
    else lease.advance().catch(() => {});
  }

  private async drop(lease: GuestLease): Promise<void> {
    await lease.remove();
    this.leases.delete(lease.id);
  }

  /** False while something of it is still running, or has yet to be pushed. */
  private async dismiss(guest: Guest): Promise<boolean> {
    const { run, project } = guest;
    halt(run);
    const hasLeases = [...this.leases.values()].some((lease) => lease.guest.run.ref.loop === run.ref.loop);
    if (hasLeases || this.readiness.isProving(project)) return false;
    this.readiness.forget(project);
    const notes = await guest.close().catch((error: unknown) => [`Could not tidy up: ${messageOf(error)}`]);
    for (const note of notes) this.say(run.safe(note));
    return true;
  }
}
