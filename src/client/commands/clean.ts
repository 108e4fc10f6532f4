import { cleanDeleted, cleanRequests, cleanRuns } from '../../service/local/clean.js';
import { loopHere } from '../../service/projects/names.js';
import { count } from '../../settings/kinds.js';
import type { Invocation } from '../invocation.js';
import { parseOption } from '../option-values.js';
import { print } from '../terminal.js';

export async function clean({ options, dir, env }: Invocation): Promise<void> {
  const dryRun = options.dryRun === true;
  if (options.deleted) return cleanDeleted(dryRun, print);
  const keep = options.keep === undefined ? undefined : parseOption('--keep', count, options.keep);
  const loop = loopHere(dir);
  if (!loop) return print('No loop has run in this folder, so there is nothing to remove.');
  await cleanRequests(loop, { dryRun, env }, print);
  const [summary = '', ...advice] = await cleanRuns(loop, { keep, dryRun, env }, print);
  print(summary, 'bold');
  for (const line of advice) print(line);
}
