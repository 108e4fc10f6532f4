import { dismiss as noteDismissed } from '../../run/store/decisions.js';
import type { ProjectInput } from '../catalogue.js';
import type { Context } from '../context.js';

export function dismiss(_context: Context, { loop, ids }: ProjectInput<'dismiss'>): { dismissed: string[] } {
  noteDismissed(loop, ids);
  return { dismissed: ids };
}
