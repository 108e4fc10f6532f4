import { UsageError } from '../../loop/errors.js';
import { readHomeCaps, saveHomeCaps } from '../../service/local/home.js';
import { usd, whole } from '../../settings/kinds.js';
import type { Invocation } from '../invocation.js';
import { parseOption } from '../option-values.js';
import { loopIn, serviceOf } from '../context.js';
import { printJson, printLines, say } from '../terminal.js';
import { machineLines } from '../views/machines-text.js';
import { usageLines } from '../views/usage-text.js';

const DEFAULT_DAYS = 30;
const MOST_DAYS = 3660;

function saveCaps({ options: { dailyCap, monthlyCap, loop } }: Invocation): void {
  if (dailyCap === undefined && monthlyCap === undefined) return;
  if (loop) throw new UsageError('A cap covers every project, so it cannot go with --loop.');
  const { dayUsd, monthUsd } = readHomeCaps();
  saveHomeCaps({
    dayUsd: parseOption('--daily-cap', usd, dailyCap ?? dayUsd),
    monthUsd: parseOption('--monthly-cap', usd, monthlyCap ?? monthUsd),
  });
  say(
    'Saved. The caps hold for every loop on this machine whose agent reports its cost, also for those that are running.',
  );
}

export async function usage(invocation: Invocation): Promise<void> {
  const days = parseOption('--days', whole(1, MOST_DAYS), invocation.options.days ?? DEFAULT_DAYS);
  saveCaps(invocation);
  const used = await serviceOf(invocation).usage({ loop: loopIn(invocation), days });
  if (invocation.options.json) printJson(used);
  else await printLines([...machineLines(used.machines), ...usageLines(used)]);
}
