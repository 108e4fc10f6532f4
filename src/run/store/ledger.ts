// One line of JSON for every agent call in a checkout. Rows are only ever added.
import { appendFileSync } from 'node:fs';
import * as z from 'zod/mini';
import { readSlice, sizeOf, syncFile } from '../../host/files.js';
import { FORMAT_VERSION } from '../../host/records.js';
import { addSpend, addUsd, NO_SPEND } from '../../loop/spend.js';
import { CALL_ROLES } from './calls.js';
import { boolean, callCut, maybeText, number, phase, spendFields, text } from './fact-schemas.js';
import { checkoutPath } from './paths.js';

const rowSchema = z.object({
  /** Names the call, which is entered once however often it is adopted. */
  id: text,
  time: text,
  run: text,
  phase,
  role: z.enum(CALL_ROLES),
  seq: number,
  iteration: number,
  task: text,
  agent: text,
  model: maybeText,
  /** The host of a pool that made the call. */
  host: z.optional(text),
  exitCode: z.nullable(number),
  cut: callCut,
  durationMs: number,
  ...spendFields,
  /** Whether the call used up one of the run's iterations. */
  counted: boolean,
});
export type LedgerRow = z.infer<typeof rowSchema>;

export const LEDGER_FILE = 'ledger.jsonl';

const NOTHING_USED = { spend: NO_SPEND, iterations: 0 };

const twoDigits = (value: number): string => String(value).padStart(2, '0');

/** As `2025-01-31`, in this machine's time zone. */
export const dayOf = (time: Date): string =>
  `${time.getFullYear()}-${twoDigits(time.getMonth() + 1)}-${twoDigits(time.getDate())}`;

export const monthOf = (day: string): string => day.slice(0, -'-31'.length);

export class Ledger {
  private static readonly open = new Map<string, Ledger>();

  private offset = 0;
  private readonly byId = new Map<string, LedgerRow>();
  private readonly byRun = new Map<string, typeof NOTHING_USED>();
  private readonly byPeriod = new Map<string, number>();
  private totalUsd = 0;

  private constructor(private readonly path: string) {}

  /** The ledger as it is on disk now. Only what was added since the last look is read. */
  static of(loop: string): Ledger {
    const path = checkoutPath(loop, LEDGER_FILE);
    const known = Ledger.open.get(path);
    const ledger = known && known.offset <= sizeOf(path) ? known : new Ledger(path);
    Ledger.open.set(path, ledger);
    return ledger.catchUp();
  }

  get costUsd(): number {
    return this.totalUsd;
  }

  /** On a day, or in a month. */
  costIn(period: string): number {
    return this.byPeriod.get(period) ?? 0;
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

  add(row: Pick<LedgerRow, 'id'>): void {
    if (this.has(row.id)) return;
    const torn = sizeOf(this.path) > this.offset;
    const line = JSON.stringify({ version: FORMAT_VERSION, ...row });
    appendFileSync(this.path, `${torn ? '\n' : ''}${line}\n`, { mode: 0o600 });
    syncFile(this.path);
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
      row = rowSchema.parse(JSON.parse(line));
    } catch {
      // A line that a power cut tore. Its call is entered again from its result.
      return;
    }
    if (this.has(row.id)) return;
    const used = this.usedBy(row.run);
    this.byId.set(row.id, row);
    this.byRun.set(row.run, { spend: addSpend(used.spend, row), iterations: used.iterations + Number(row.counted) });
    this.totalUsd = addUsd(this.totalUsd, row.costUsd);
    const day = dayOf(new Date(row.time));
    for (const period of [day, monthOf(day)]) this.byPeriod.set(period, addUsd(this.costIn(period), row.costUsd));
  }
}
