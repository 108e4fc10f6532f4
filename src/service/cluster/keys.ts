import { WrongKey } from '../../host/seal.js';

/** An error that has been through Temporal has its class's name as its `type`. */
const isWrongKey = (error: unknown): boolean =>
  error instanceof Error && ((error as { type?: string }).type === new WrongKey().name || isWrongKey(error.cause));

/** A key does not say which machine it is for, so each is tried until one fits. */
export async function withEachKey<T>(
  [key = '', ...others]: string[],
  attempt: (key: string) => Promise<T>,
): Promise<T> {
  try {
    return await attempt(key);
  } catch (error) {
    if (others.length === 0 || !isWrongKey(error)) throw error;
    return withEachKey(others, attempt);
  }
}
