// Has a host of the pool make a call, and copies its work into the lane on the home machine.
import { appendFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { sizeOf, writePrivate } from '../../host/files.js';
import { appProgramPath } from '../../host/install.js';
import type { Assignment, CallCut, Live } from '../../loop/facts.js';
import { listSome } from '../../loop/format.js';
import { describeHealth, describeWait, isUsable, type PoolHost } from '../../loop/pool.js';
import { countTokens, NO_SPEND, type Spend } from '../../loop/spend.js';
import type { Trouble } from '../../loop/trouble.js';
import { stopFileEnding } from '../plan/stop-file.js';
import { putFiles } from '../pool/files.js';
import { packFolder, replaceManaged } from '../pool/folder.js';
import { GraceTimer } from '../pool/grace.js';
import { runOnPool, type JobEnd, type PoolJob } from '../pool/lease.js';
import { poolLink } from '../pool/link.js';
import type { Progress } from '../pool/messages.js';
import { callOutcomeSchema, type CallOrder } from '../pool/orders.js';
import { poolOf, type Pool } from '../pool/pool.js';
import { WORK_REF } from '../pool/remote.js';
import { assumedSpend, returnShare, takeShare } from '../pool/shares.js';
import { isPastDeadline, isSpent, limitsOf } from '../store/budget.js';
import { HOST_FILE, type CallResult, type CallSpec, type Share } from '../store/calls.js';
import { isHalted } from '../store/halt.js';
import type { PhaseContext } from '../store/phase-state.js';
import type { Run } from '../store/run.js';
import type { GitWorkDir } from '../workspace/work-dir.js';
import { callIdOf, enterCall } from './enter-call.js';
import { runningCostUsd, runningSpend, track, type RunningCall } from './live.js';

const SHARE_POLL_MS = 250;

/** Why a call goes to no host. With `at-home`, it is made here instead. */
type Withdrawal = Pick<CallResult, 'cut' | 'trouble'> | 'at-home';

export interface PoolCallRequest {
  context: PhaseContext;
  folder: GitWorkDir;
  assignment: Assignment;
  dir: string;
  spec: CallSpec;
}

class PoolCall implements PoolJob<Withdrawal>, RunningCall {
  readonly run: Run;
  readonly seq: number;
  readonly name: string;
  readonly label: string;
  readonly call: { agent: string; title: string };
  private readonly pool: Pool;
  private readonly noHostIsFit: GraceTimer;
  private share: Share = { usd: null, tokens: null };
  private live: Live;
  private isSilent = false;

  constructor(private readonly request: PoolCallRequest) {
    const { context, assignment, dir, spec } = request;
    const { title } = assignment.task;
    this.run = context.run;
    this.seq = assignment.seq;
    this.name = callIdOf(this.run, dir);
    this.label = `${assignment.iteration}. ${spec.role === 'work' ? 'Call' : `Call to ${spec.role}`}: ${title}`;
    this.call = { agent: spec.agent.name, title };
    this.pool = poolOf(this.run);
    this.noHostIsFit = new GraceTimer(this.run, this.pool);
    this.live = { seq: this.seq, actions: [], actionCount: 0, spend: null };
  }

  /** Null for a call that is to be made at home. */
  async make(): Promise<CallResult | null> {
    const why = await this.waitForShare();
    const end: JobEnd<Withdrawal> = why ? { kind: 'withdrawn', why } : await runOnPool(this.run, this);
    if (end.kind !== 'withdrawn') this.noteHost(end.host);
    if (end.kind === 'delivered') return this.takeIn(end);
    if (end.kind === 'lost') return this.enter({ ...this.blankResult(), ...this.lostOn(end.host) });
    returnShare(this.run, this.name);
    return end.why === 'at-home' ? null : { ...this.blankResult(), ...end.why };
  }

  async order(): Promise<CallOrder> {
    const { context, folder, assignment, dir, spec } = this.request;
    writePrivate(join(dir, 'stdin'), spec.prompt);
    return {
      kind: 'call',
      runDir: this.run.path(),
      appProgram: appProgramPath(),
      assignment,
      spec: { ...spec, share: this.share },
      dir,
      ...(await packFolder(context, folder)),
    };
  }

  async withdrawal(hosts: PoolHost[] | null): Promise<Withdrawal | null> {
    const { run, request } = this;
    const isBuilder = request.spec.role === 'work';
    const cut = this.cut() ?? (isBuilder && (await this.isAskedToStop()) ? 'stop' : null);
    if (cut) return { cut, trouble: null };
    if (!hosts) return null;
    this.live = { ...this.live, host: undefined, waitsFor: describeWait({ name: this.pool.name, hosts }) };
    const usable = hosts.filter(isUsable);
    // Work that has been paid for does not wait for a pool that may stay empty.
    if (!isBuilder) return usable.length === 0 ? 'at-home' : null;
    const mayFallBack = limitsOf(run).hasFallback && !request.assignment.useFallback;
    const trouble = (mayFallBack && sharedLimit(usable)) || (await this.unfitness(hosts));
    return trouble && { cut: null, trouble };
  }

  cut(): CallCut | null {
    const { run } = this;
    if (isHalted(run)) return 'stop';
    if (isPastDeadline(run)) return 'timeout';
    return isSpent(run, runningSpend(run.ref), runningCostUsd()) ? 'budget' : null;
  }

  onProgress(host: string, progress: Progress | null, isSilent: boolean): void {
    if (progress?.live) this.noteHost(host);
    const silence = isSilent ? `${host}, which is not answering` : undefined;
    const waitsFor = silence ?? (progress?.trouble ? `${host} to deliver: ${progress.trouble}` : undefined);
    this.live = { ...this.live, ...progress?.live, host, waitsFor };
    this.isSilent = isSilent;
    if (!progress?.output) return;
    // After a gap the log waits for the call's end, which brings all of it.
    const path = join(this.request.dir, 'stdout');
    const known = sizeOf(path) - progress.output.offset;
    if (known >= 0)
      appendFileSync(path, Buffer.from(progress.output.base64, 'base64').subarray(known), { mode: 0o600 });
  }

  spend(): Spend {
    return this.live.spend ?? NO_SPEND;
  }

  unseenUsd(): number {
    return this.isSilent ? assumedSpend(this.share, this.live.spend).costUsd - this.spend().costUsd : 0;
  }

  snapshot(): Live {
    return this.live;
  }

  private noteHost(host: string): void {
    const path = join(this.request.dir, HOST_FILE);
    if (!existsSync(path)) writePrivate(path, host);
  }

  private async isAskedToStop(): Promise<boolean> {
    const { run, location } = this.request.context;
    return stopFileEnding(run, location.dir) !== null || poolLink().isWindingDown(run.ref.loop);
  }

  private async waitForShare(): Promise<Withdrawal | null> {
    for (; ; await sleep(SHARE_POLL_MS)) {
      const share = takeShare(this.run, this.name);
      if (share) this.share = share;
      if (share) return share.usd === 0 || share.tokens === 0 ? { cut: 'budget', trouble: null } : null;
      this.live = { ...this.live, waitsFor: 'a share of the budget' };
      const why = await this.withdrawal(null);
      if (why) return why;
    }
  }

  private async unfitness(hosts: PoolHost[]): Promise<Trouble | null> {
    const areAllLeftOut = hosts.length > 0 && hosts.every(({ state }) => state === 'left-out');
    if (!(await this.noHostIsFit.hasRunOut(areAllLeftOut))) return null;
    const reasons = hosts.map((host) => `${host.name} was ${describeHealth(host)}`);
    return {
      kind: 'setup',
      message: `No host of the pool ${this.pool.name} can do the work. ${listSome(reasons, 3, ' ')}`,
    };
  }

  private async takeIn({ lease, host, outcome }: JobEnd<Withdrawal> & { kind: 'delivered' }): Promise<CallResult> {
    const { context, folder, dir } = this.request;
    const { call, commit, managed, files } = await this.pool.remote.unpack(outcome, callOutcomeSchema);
    putFiles(files, dir);
    if (!call.started) {
      returnShare(this.run, this.name);
      return call;
    }
    // The spend is on record even while the remote keeps the work from us.
    const entered = await this.enter({ ...call, host, isShareSpent: this.isShareSpent(call) });
    if (commit) await this.pool.remote.fetch(commit, `${WORK_REF}${lease}`, false);
    await folder.git.run(['read-tree', '--reset', '-u', commit ?? 'HEAD']);
    replaceManaged(context, folder, managed);
    return entered;
  }

  /** A call that runs into the cap on one call has failed. One that only needs a larger share has not. */
  private isShareSpent({ cut, trouble, tokens }: CallResult): boolean {
    const { usd, tokens: mostTokens } = this.share;
    const isBelowCap = (usd ?? Infinity) < (this.run.settings()['max-call-cost'] || Infinity);
    return (
      (cut === 'budget' || trouble?.kind === 'budget') &&
      (isBelowCap || countTokens(tokens) >= (mostTokens ?? Infinity))
    );
  }

  private enter(result: CallResult): Promise<CallResult> {
    const { assignment, dir, spec } = this.request;
    this.live = { ...this.live, spend: null };
    this.isSilent = false;
    return enterCall(this.run, assignment, dir, spec, result);
  }

  private lostOn(host: string): Partial<CallResult> {
    return { ...assumedSpend(this.share, this.live.spend), host, cut: 'lost', started: true };
  }

  private blankResult(): CallResult {
    const { name, outputAs, model = null } = this.request.spec.agent;
    return {
      ...NO_SPEND,
      agent: name,
      outputAs,
      model,
      trouble: null,
      finalText: '',
      toolCalls: 0,
      denied: [],
      exitCode: null,
      cut: null,
      files: { read: [], created: [], edited: [] },
      durationMs: 0,
      started: false,
    };
  }
}

/** The usage limit of the host that is back first, if every host has one. */
function sharedLimit(usable: PoolHost[]): Trouble | null {
  if (usable.length === 0 || usable.some(({ state }) => state !== 'limited')) return null;
  const resetAtMs = Math.min(...usable.map(({ until = '' }) => Date.parse(until)));
  return { kind: 'usage-limit', message: 'every host of the pool is at its usage limit', resetAtMs };
}

/** Null where the pool has no host for a reviewer or a tester, whose call is then made at home. */
export async function callOnPool(request: PoolCallRequest): Promise<CallResult | null> {
  const call = new PoolCall(request);
  const untrack = track(call);
  return call.make().finally(untrack);
}
