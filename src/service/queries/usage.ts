import { collectUsage, type Usage } from '../../run/report/usage.js';
import { listLoops } from '../../run/store/paths.js';
import type { Input } from '../catalogue.js';
import type { Context } from '../context.js';

export const usage = (_context: Context, { loop, days }: Input<'usage'>): Usage =>
  collectUsage(loop ? [loop] : listLoops(), days);
