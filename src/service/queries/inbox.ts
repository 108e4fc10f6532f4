import type { InboxItem } from '../../run/report/inbox-item.js';
import { collectInbox } from '../../run/report/inbox.js';
import type { Input } from '../catalogue.js';
import type { Context } from '../context.js';

export async function inbox({ isAtPlace }: Context, { loop }: Input<'inbox'>): Promise<{ items: InboxItem[] }> {
  return { items: await collectInbox(loop ? [loop] : undefined, { wholeNames: !isAtPlace }) };
}
