// The codes in sign-in links. Each works once, and travels in the address's fragment, which no tunnel sees.
import { randomBytes } from 'node:crypto';

export const PAIRING_MS = 10 * 60_000;

export class Codes {
  private readonly unused = new Map<string, { keyHash: string; untilMs: number }>();

  /** A link that signs a browser in as the holder of that key. */
  linkFor(origin: string, keyHash: string, lifetimeMs: number): string {
    for (const [code, { untilMs }] of this.unused) if (untilMs < Date.now()) this.unused.delete(code);
    const code = randomBytes(18).toString('base64url');
    this.unused.set(code, { keyHash, untilMs: Date.now() + lifetimeMs });
    return `${origin}/#code=${code}`;
  }

  use(code: string): string | null {
    const found = this.unused.get(code);
    this.unused.delete(code);
    return found && found.untilMs >= Date.now() ? found.keyHash : null;
  }
}
