import { runtimePath } from '../../runtime/state.js';
import { findTarget } from '../../runtime/target.js';
import type { Session, SessionOptions } from './session.js';

/** One connection for each cluster, opened on first need. */
export class Sessions {
  private readonly byCluster = new Map<string, Promise<Session>>();

  /** It starts the local runtime if that is meant, and is down. */
  async open(options: SessionOptions): Promise<Session> {
    const target = await findTarget(options.settings, options.env);
    const name = JSON.stringify([target?.address, target?.namespace, runtimePath(), options.settings.key]);
    const known = this.byCluster.get(name);
    if (known) {
      const session = await known;
      if (!target) await session.wake();
      return session;
    }
    const opening = import('./session.js').then(({ Session }) => Session.open(options));
    this.byCluster.set(name, opening);
    opening.catch(() => this.byCluster.delete(name));
    return opening;
  }

  async close(): Promise<void> {
    const sessions = [...this.byCluster.values()];
    this.byCluster.clear();
    await Promise.allSettled(sessions.map(async (session) => (await session).close()));
  }
}
