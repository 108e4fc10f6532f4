// One assignment on a host, from its arrival until its clean-up. It keeps running while the server is unreachable.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { listNames, makePrivateDir, writePrivate } from '../../host/files.js';
import { hostName } from '../../host/home.js';
import { appProgramPath } from '../../host/install.js';
import { exitCodeOf, isClaimed, recordCut } from '../../host/process/call-folder.js';
import { once, readRecord, writeRecord } from '../../host/records.js';
import { messageOf } from '../../loop/errors.js';
import type { CallCut } from '../../loop/facts.js';
import type { Trouble } from '../../loop/trouble.js';
import { liveOf } from '../agent/live.js';
import { removeWhole } from '../git/worktrees.js';
import { assignedSchema, type Assigned, type Parcel, type Progress } from '../pool/messages.js';
import { orderSchema, type CallOrder, type CallOutcome, type Order } from '../pool/orders.js';
import { poolRefOf, WORK_REF } from '../pool/remote.js';
import { number } from '../store/fact-schemas.js';
import { checkName } from '../store/paths.js';
import type { ChecksOutcome } from '../verify/checks-on-pool.js';
import { checkDirOf } from '../verify/checks.js';
import { laneRoot } from '../workspace/lanes.js';
import { callAsGuest } from './call.js';
import { checkAsGuest } from './checks.js';
import { Guest, type Host } from './guest.js';
import { RedactedLog } from './outgoing.js';
import type { Readiness } from './readiness.js';
import { toHome, toHost, type Places } from './translate.js';

const LEASE_FILE = 'lease.json';
const leaseSchema = z.object({ assigned: assignedSchema, startedAtMs: number, lane: number });
type LeaseRecord = z.infer<typeof leaseSchema>;

type Outcome = CallOutcome | ChecksOutcome | null;

export interface Surroundings {
  host: Host;
  readiness: Readiness;
  say(line: string): void;
  /** Waits for a slot. */
  turnOf(lease: GuestLease): Promise<void>;
  /** Tells the lease's workflow that its agent is about to start. False if that workflow has ended. */
  begin(assigned: Assigned): Promise<boolean>;
}

export class GuestLease {
  readonly guest: Guest;
  readonly id: string;
  private readonly dir: string;
  /** Whether a command of it may be running. */
  isWorking = true;
  /** Whether an activity has returned its result. */
  isDelivered = false;
  private order: Order | null = null;
  private stdout: RedactedLog | null = null;
  private outcome: Promise<Outcome> | null = null;
  private trouble: string | null = null;
  private cut: CallCut | null = null;
  private live: Progress['live'] = null;

  constructor(
    private readonly around: Surroundings,
    readonly record: LeaseRecord,
  ) {
    const { assigned, startedAtMs } = record;
    this.guest = new Guest(around.host, assigned.project, { startedAtMs, leftMs: assigned.leftMs });
    this.id = checkName(assigned.lease);
    this.dir = this.guest.run.path('leases', this.id);
    this.guest.admit();
    if (!existsSync(join(this.dir, LEASE_FILE))) writeRecord(join(this.dir, LEASE_FILE), record);
  }

  /** Those that an earlier worker of this home has left. */
  static list(around: Surroundings): GuestLease[] {
    return Guest.list(around.host)
      .flatMap(({ run }) => listNames(run.path('leases')).map((id) => run.path('leases', id, LEASE_FILE)))
      .flatMap((path) => readRecord(path, leaseSchema) ?? [])
      .map((record) => new GuestLease(around, record));
  }

  /** Whether nothing is left to do for it here, so that its lane is free. */
  get isFinished(): boolean {
    return !this.isWorking && this.trouble === null;
  }

  /** Does what is left to do, up to pushing the work. After an error it can be asked again. */
  advance(): Promise<Outcome> {
    return (this.outcome ??= this.work()
      .then((outcome) => {
        this.trouble = null;
        return outcome;
      })
      .catch((error: unknown) => this.afterError(error))
      .finally(() => (this.isWorking = false)));
  }

  /** Null where the host could not do the work, and has spent nothing on it. */
  async deliver(): Promise<Parcel | null> {
    const outcome = await this.advance();
    return outcome && this.guest.remote.pack(outcome).catch((error: unknown) => this.afterError(error));
  }

  async progress(): Promise<Progress> {
    this.live = (this.order?.kind === 'call' && liveOf(this.guest.run.ref, this.record.lane)) || this.live;
    const output = (await this.stdout?.nextWindow()) ?? null;
    return { kind: 'progress', lease: this.id, live: this.live, output, trouble: this.trouble };
  }

  /** Ends its commands, and lets no more of them start. */
  stop(cut: CallCut): void {
    const { order } = this;
    this.cut ??= cut;
    if (!order || !this.isWorking) return;
    const dirs = order.kind === 'call' ? [order.dir] : order.checks.map((_, index) => checkDirOf(order.logDir, index));
    for (const dir of dirs) if (exitCodeOf(dir) === null) recordCut(makePrivateDir(dir), this.cut);
  }

  remove(): Promise<void> {
    return removeWhole(this.dir);
  }

  private placesOf(order: Order): Places {
    const places: Places = [
      [order.runDir, join(this.dir, 'run')],
      [order.appProgram, appProgramPath()],
    ];
    return order.kind === 'call' ? [...places, [order.root, laneRoot(this.guest.run, this.record.lane)]] : places;
  }

  private async work(): Promise<Outcome> {
    const { guest, around, record } = this;
    this.isWorking = true;
    await guest.context();
    const given = await once(join(this.dir, 'order.json'), orderSchema, () =>
      guest.remote.unpack(record.assigned.order, orderSchema),
    );
    const places = this.placesOf(given);
    const order = (this.order = toHost(given, places));
    if (this.cut) this.stop(this.cut);
    if (order.kind === 'checks' || !isClaimed(order.dir)) await around.turnOf(this);
    return toHome(await (order.kind === 'call' ? this.call(order) : checkAsGuest(guest, order, this.dir)), places);
  }

  private async call(order: CallOrder): Promise<CallOutcome | null> {
    const { guest, around, record } = this;
    const { loop } = guest.project;
    const title = guest.run.safe(order.assignment.task.title);
    const stdout = (this.stdout ??= new RedactedLog(guest.run, join(order.dir, 'stdout')));
    async function begin(): Promise<boolean> {
      const isWanted = await around.begin(record.assigned);
      if (isWanted) around.say(`Calling the agent for ${loop}: ${title}`);
      return isWanted;
    }
    const outcome = await callAsGuest({ guest, order, lane: record.lane, stdout, begin });
    if (!outcome) return null;
    const trouble = this.ownTrouble(outcome.call.agent, outcome.call.trouble);
    const [name, pushed] = [`${WORK_REF}${this.id}`, join(this.dir, 'pushed')];
    if (outcome.commit && !existsSync(pushed)) {
      await guest.remote.push(outcome.commit, name);
      writePrivate(pushed, '');
      around.say(`Pushed the work on "${title}" to ${poolRefOf(guest.project, name)}.`);
    }
    return { ...outcome, call: { ...outcome.call, trouble } };
  }

  /** A login's limit or failure idles this host alone, and costs the task no attempt. */
  private ownTrouble(agent: string, trouble: Trouble | null): Trouble | null {
    const { guest, around } = this;
    if (trouble?.kind === 'usage-limit') {
      around.readiness.noteLimit(guest, agent, trouble);
      return { ...trouble, host: hostName() };
    }
    if (!trouble || !['auth', 'billing', 'setup'].includes(trouble.kind)) return trouble;
    // No proof could find this, so another would not tell whether it has been fixed.
    const reason = guest.run.safe(`${trouble.message} ${trouble.remedy ?? ''} Then restart this worker.`, 400);
    around.readiness.leaveOut(guest.project, reason, Infinity);
    return { kind: 'transient', message: trouble.message, host: hostName() };
  }

  /** A call that was made must be delivered in the end. Any other work can go to another host. */
  private afterError(error: unknown): null {
    const { guest, order } = this;
    const reason = guest.run.safe(messageOf(error), 400);
    if (order?.kind === 'call' && isClaimed(order.dir)) {
      if (reason !== this.trouble) this.around.say(`Cannot deliver a call yet: ${reason}`);
      [this.trouble, this.outcome] = [reason, null];
      throw error;
    }
    if (!this.cut) this.around.readiness.leaveOut(guest.project, reason);
    return null;
  }
}
