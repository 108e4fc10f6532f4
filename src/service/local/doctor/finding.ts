import { messageOf } from '../../../loop/errors.js';

/** A `problem` keeps a loop from working; a `warning` only makes it worse. */
export interface Finding {
  level: 'ok' | 'warning' | 'problem';
  text: string;
  remedy: string | null;
}

export const ok = (text: string): Finding => ({ level: 'ok', text, remedy: null });
export const warning = (text: string, remedy: string): Finding => ({ level: 'warning', text, remedy });
export const problem = (text: string, remedy: string): Finding => ({ level: 'problem', text, remedy });

/** Our errors give the cause in their first sentence and the remedy after it. `remedy` is for the others. */
export function problemFrom(error: unknown, remedy: string): Finding {
  const message = messageOf(error);
  const [, cause = message, own = remedy] = /^(.*?\.)\s+([A-Z].*)$/s.exec(message) ?? [];
  return problem(cause, own);
}
