// The caps that hold for every loop in this home, and what those loops have spent together.
import * as z from 'zod/mini';
import { homePath } from '../../host/home.js';
import { readRecord, writeRecord } from '../../host/records.js';
import { addUsd } from '../../loop/spend.js';
import { number } from './fact-schemas.js';
import { dayOf, Ledger, monthOf } from './ledger.js';
import { listLoops } from './paths.js';

const amountsSchema = z.object({ dayUsd: number, monthUsd: number });
export type HomeAmounts = z.infer<typeof amountsSchema>;

/** A cap of 0 is none. */
export const readHomeCaps = (): HomeAmounts =>
  readRecord(homePath('caps.json'), amountsSchema) ?? { dayUsd: 0, monthUsd: 0 };

export const saveHomeCaps = (caps: HomeAmounts): HomeAmounts => writeRecord(homePath('caps.json'), caps);

/** Today and this month, by this machine's calendar. `runningUsd` is for calls that are in no ledger yet. */
export function homeSpend(runningUsd = 0): HomeAmounts {
  const today = dayOf(new Date());
  const ledgers = listLoops().map((loop) => Ledger.of(loop));
  const spentIn = (period: string): number =>
    ledgers.reduce((total, ledger) => addUsd(total, ledger.costIn(period)), runningUsd);
  return { dayUsd: spentIn(today), monthUsd: spentIn(monthOf(today)) };
}
