// Messages that only a holder of the key can write or read, though they travel through Temporal's history.
import { createCipheriv, createDecipheriv, createHash, randomBytes } from 'node:crypto';
import { RalphError } from '../loop/errors.js';

const IV_BYTES = 12;
const TAG_BYTES = 16;

export class WrongKey extends RalphError {
  override name = 'WrongKey';

  constructor() {
    super(
      "Refused: this needs the machine's own key. Set RALPH_KEY to what `ralph-client runtime key` prints on that machine.",
    );
  }
}

const cipherKey = (key: string): Buffer => createHash('sha256').update(key.trim()).digest();

export function sealBytes(key: string, plain: Buffer): Buffer {
  const iv = randomBytes(IV_BYTES);
  const cipher = createCipheriv('aes-256-gcm', cipherKey(key), iv);
  const body = Buffer.concat([cipher.update(plain), cipher.final()]);
  return Buffer.concat([iv, cipher.getAuthTag(), body]);
}

/** Throws unless the key sealed them. */
export function unsealBytes(key: string, bytes: Buffer): Buffer {
  const decipher = createDecipheriv('aes-256-gcm', cipherKey(key), bytes.subarray(0, IV_BYTES), {
    authTagLength: TAG_BYTES,
  });
  decipher.setAuthTag(bytes.subarray(IV_BYTES, IV_BYTES + TAG_BYTES));
  return Buffer.concat([decipher.update(bytes.subarray(IV_BYTES + TAG_BYTES)), decipher.final()]);
}

export const seal = (key: string, message: unknown): string =>
  sealBytes(key, Buffer.from(JSON.stringify(message))).toString('base64');

function open<T>(key: string, sealed: string): T | null {
  try {
    return JSON.parse(unsealBytes(key, Buffer.from(sealed, 'base64')).toString()) as T;
  } catch {
    return null;
  }
}

/** The message and the key that opened it, or null if none does. */
export function unsealWithAny<T>(keys: string[], sealed: string): { key: string; message: T } | null {
  for (const key of keys) {
    const message = open<T>(key, sealed);
    if (message !== null) return { key, message };
  }
  return null;
}

export function unseal<T>(key: string, sealed: string): T {
  const message = open<T>(key, sealed);
  if (message === null) throw new WrongKey();
  return message;
}
