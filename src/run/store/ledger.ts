// One line of JSON for every agent call in a checkout. Rows are only ever added.
import { appendFileSync } from 'node:fs';
import { readSlice, sizeOf } from '../../host/files.js';
import { FORMAT_VERSION } from '../../host/records.js';
import type { CallCut, Phase } from '../../loop/facts.js';
import { addSpend, addUsd, NO_SPEND, type Spend } from '../../loop/spend.js';
import { checkoutPath } from './paths.js';

export interface LedgerRow extends Spend {
  /** Names the call, which is entered once however often it is adopted. */
  id: string;
  time: string;
  run: string;
  phase: Phase;
  role: 'work' | 'review';
  seq: number;
  iteration: number;
  task: string;
  agent: string;
  model: string | null;
  exitCode: number | null;
  cut: CallCut | null;
  durationMs: number;
  /** Whether the call used up one of the run's iterations. */
  counted: boolean;
}

const NOTHING_USED = { spend: NO_SPEND, iterations: 0 };

export class Ledger {
  private static readonly open = new Map<string, Ledger>();

  private offset = 0;
  private readonly byId = new Map<string, LedgerRow>();
  private readonly byRun = new Map<string, typeof NOTHING_USED>();
  private totalUsd = 0;

  private constructor(private readonly path: string) {}

  /** The ledger as it is on disk now. Only what was added since the last look is read. */
  static of(loop: string): Ledger {
    const path = checkoutPath(loop, 'ledger.jsonl');
    const known = Ledger.open.get(path);
    const ledger = known && known.offset <= sizeOf(path) ? known : new Ledger(path);
    Ledger.open.set(path, ledger);
    return ledger.catchUp();
  }

  get costUsd(): number {
    return this.totalUsd;
  }

  rows(): LedgerRow[] {
    return [...this.byId.values()];
  }

  has(id: string): boolean {
    return this.byId.has(id);
  }

  usedBy(run: string): typeof NOTHING_USED {
    return this.byRun.get(run) ?? NOTHING_USED;
  }

  add(row: LedgerRow): void {
    if (this.has(row.id)) return;
    const torn = sizeOf(this.path) > this.offset;
    const line = JSON.stringify({ version: FORMAT_VERSION, ...row });
    appendFileSync(this.path, `${torn ? '\n' : ''}${line}\n`, { mode: 0o600 });
    this.catchUp();
  }

  private catchUp(): this {
    const unread = sizeOf(this.path) - this.offset;
    if (unread <= 0) return this;
    const added = readSlice(this.path, this.offset, unread, 'latin1');
    const whole = added.slice(0, added.lastIndexOf('\n') + 1);
    this.offset += whole.length;
    for (const line of Buffer.from(whole, 'latin1').toString().split('\n')) this.enter(line);
    return this;
  }

  private enter(line: string): void {
    let row: LedgerRow;
    try {
      row = JSON.parse(line) as LedgerRow;
    } catch {
      // A line that a power cut tore. Its call is entered again when it is adopted.
      return;
    }
    if (this.has(row.id)) return;
    const used = this.usedBy(row.run);
    this.byId.set(row.id, row);
    this.byRun.set(row.run, { spend: addSpend(used.spend, row), iterations: used.iterations + Number(row.counted) });
    this.totalUsd = addUsd(this.totalUsd, row.costUsd);
  }
}
