// Has a host of the pool do one piece of work, and follows it until it is delivered, lost or no longer wanted.
import { setTimeout as sleep } from 'node:timers/promises';
import { shortHash } from '../../host/home.js';
import { buildName } from '../../host/install.js';
import type { CallCut } from '../../loop/facts.js';
import { SILENCE_MS, type LeaseEnd, type PoolHost } from '../../loop/pool.js';
import { remember } from '../store/remember.js';
import type { Run } from '../store/run.js';
import { GraceTimer } from './grace.js';
import { readLease, writeLease, type LeaseRecord } from './lease-record.js';
import { poolLink, type LeaseHandle } from './link.js';
import { offerSchema, openAs, progressSchema, resultSchema, sealAs, stopOrderSchema } from './messages.js';
import type { Parcel, Progress } from './messages.js';
import type { Order } from './orders.js';
import { poolOf, type Pool } from './pool.js';

const LOOK_MS = 1000;

export interface PoolJob<Withdrawal> {
  /** Tells it from the run's other work, also after a restart. */
  name: string;
  /** For the Web UI. */
  label: string;
  /** For a call: its agent, and its task's title. */
  call: { agent: string; title: string } | null;
  order(): Promise<Order>;
  /** Asked while no host has it: why it should wait no longer, or null. `hosts` is null while they are not known. */
  withdrawal(hosts: PoolHost[] | null): Promise<Withdrawal | null>;
  /** Asked while a host has it: why it must end now, or null. */
  cut(): CallCut | null;
  onProgress?(host: string, progress: Progress | null, isSilent: boolean): void;
}

export type JobEnd<Withdrawal> =
  | { kind: 'delivered'; lease: string; host: string; outcome: Parcel }
  | { kind: 'lost'; lease: string; host: string }
  | { kind: 'withdrawn'; why: Withdrawal };

class Lease<Withdrawal> {
  private readonly pool: Pool;
  private readonly handle: LeaseHandle;
  private readonly undelivered: GraceTimer;
  private withdrawal: Withdrawal | null = null;
  private isStopping = false;

  constructor(
    private readonly run: Run,
    private readonly job: PoolJob<Withdrawal>,
    private readonly id: string,
  ) {
    this.pool = poolOf(run);
    this.handle = poolLink().lease(run.ref.loop, id);
    this.undelivered = new GraceTimer(run, this.pool);
  }

  /** Null if it came to nothing at no cost, so that another should be tried. */
  async follow(): Promise<JobEnd<Withdrawal> | null> {
    const known = readLease(this.run.ref, this.id);
    if (known?.ending === 'unused') return null;
    if (known?.ending === 'lost') return { kind: 'lost', lease: this.id, host: known.host ?? '' };
    if (!known) {
      const why = await this.job.withdrawal(null);
      if (why) return { kind: 'withdrawn', why };
    }
    const lease = known ?? (await this.create());
    if (!lease.host) await this.start();
    const ending = this.handle.end().then((end) => ({ end }));
    for (;;) {
      const ended = await Promise.race([ending, sleep(LOOK_MS, null)]);
      if (ended) return this.conclude(ended.end);
      await (this.record.host ? this.watchHost() : this.watchQueue());
    }
  }

  private get record(): LeaseRecord {
    const blank = { id: this.id, title: null, order: null, host: null, execution: null, ending: null };
    return readLease(this.run.ref, this.id) ?? blank;
  }

  private async create(): Promise<LeaseRecord> {
    const { run, job, pool } = this;
    const order = await job.order();
    // A host proves itself on the baseline before it takes its first lease.
    for (const commit of [pool.project.baseline.commit, order.commit])
      await remember(`${run.path()} pushed ${commit}`, () => pool.remote.push(commit));
    return writeLease(run.ref, {
      ...this.record,
      title: job.call?.title ?? null,
      order: await pool.remote.pack(order),
    });
  }

  private start(): Promise<void> {
    const { run, job, id } = this;
    const { name, key, project } = this.pool;
    const agent = job.call?.agent ?? null;
    return poolLink().startLease({
      ref: run.ref,
      id,
      pool: name,
      kind: job.call ? 'call' : 'checks',
      label: run.safe(job.label),
      offer: sealAs(key, offerSchema, { kind: 'offer', lease: id, version: buildName(), project, agent }),
      mostMisses: Math.max(1, Math.ceil(run.settings()['pool-grace'] / SILENCE_MS)),
    });
  }

  private async watchQueue(): Promise<void> {
    const why = this.withdrawal ?? (await this.job.withdrawal(await poolLink().hosts(this.pool.name, this.run.ref)));
    // A host may have been given it meanwhile. From this write on, none can be.
    if (!why || this.record.host) return;
    this.withdrawal = why;
    writeLease(this.run.ref, { ...this.record, order: null });
    await this.handle.giveUp();
  }

  private async watchHost(): Promise<void> {
    const { job, pool, id } = this;
    const cut = this.isStopping ? null : job.cut();
    if (cut) await this.handle.stop(sealAs(pool.key, stopOrderSchema, { kind: 'stop', lease: id, cut }));
    this.isStopping ||= cut !== null;
    const seen = job.onProgress && (await this.handle.look());
    if (!seen) return;
    const opened = openAs(pool.key, progressSchema, seen.progress);
    const progress = opened?.lease === id ? opened : null;
    job.onProgress?.(this.record.host ?? '', progress, seen.isSilent);
    if (await this.undelivered.hasRunOut(Boolean(progress?.trouble))) await this.handle.giveUp();
  }

  private conclude(end: LeaseEnd | null): JobEnd<Withdrawal> | null {
    const { record, id: lease } = this;
    const result = openAs(this.pool.key, resultSchema, end?.result);
    const hasAnswered = result?.lease === lease;
    const outcome = hasAnswered ? result.outcome : null;
    const mayHaveCost = !hasAnswered && this.job.call !== null && record.host !== null && (end?.hasBegun ?? true);
    const ending = outcome ? 'delivered' : mayHaveCost ? 'lost' : 'unused';
    writeLease(this.run.ref, { ...record, order: null, ending });
    const host = record.host ?? '';
    if (outcome) return { kind: 'delivered', lease, host, outcome };
    if (mayHaveCost) return { kind: 'lost', lease, host };
    return this.withdrawal && { kind: 'withdrawn', why: this.withdrawal };
  }
}

/** Asking again for the same job joins the lease that it has. Only a call can be lost: checks go to the next host. */
export async function runOnPool<Withdrawal>(run: Run, job: PoolJob<Withdrawal>): Promise<JobEnd<Withdrawal>> {
  const { key } = poolOf(run);
  for (let number = 1; ; number++) {
    // With the key in it, nobody else can take a lease's workflow id first.
    const id = shortHash(JSON.stringify([key, run.ref, job.name, number]), 16);
    const end = await new Lease(run, job, id).follow();
    if (end) return end;
  }
}
