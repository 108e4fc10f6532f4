import { useEffect, useState } from 'preact/hooks';
import { call, type CallError, type CallName, type InputOf, type OutputOf } from './api.js';
import { Store } from './store.js';

export interface Query<T> {
  /** The last answer, which stays through an error. */
  data: T | null;
  error: CallError | null;
}

const AFTER_ERROR_MS = 3000;
/** A link that drops packets gives no error by itself. */
const SILENCE_MS = 45_000;
const LOADING = { data: null, error: null };

const decisions = new Store(0);

/** Has everything that is kept up to date look again at once. */
export const lookAgain = (): void => decisions.set(decisions.value + 1);

/** Waits for `delayMs` or for a decision, and then for as long as the tab is hidden. */
export function nextLook(delayMs: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const wake = (): void => {
      if (document.hidden && !signal.aborted) return;
      clearTimeout(timer);
      stopListening();
      document.removeEventListener('visibilitychange', wake);
      signal.removeEventListener('abort', wake);
      resolve();
    };
    const timer = setTimeout(wake, delayMs);
    const stopListening = decisions.listen(wake);
    document.addEventListener('visibilitychange', wake);
    signal.addEventListener('abort', wake);
  });
}

interface Options<T> {
  /** How often to ask again. With 0, only until there is an answer. */
  everyMs?: number | ((data: T) => number);
  /** It is asked again when this changes, and the old answer stays until then. */
  renewOn?: unknown;
}

/** With a null `input`, nothing is asked. */
export function useQuery<N extends CallName>(
  name: N,
  input: InputOf<N> | null,
  { everyMs = 0, renewOn }: Options<OutputOf<N>> = {},
): Query<OutputOf<N>> {
  const key = JSON.stringify([name, input]);
  const [state, setState] = useState<Query<OutputOf<N>> & { key: string }>({ ...LOADING, key });

  useEffect(() => {
    const leaving = new AbortController();
    async function keepAsking(asked: InputOf<N>): Promise<void> {
      for (let shown = ''; !leaving.signal.aborted;) {
        const [beganMs, seen] = [Date.now(), decisions.value];
        let delayMs = AFTER_ERROR_MS;
        try {
          const data = await call(name, asked, AbortSignal.any([leaving.signal, AbortSignal.timeout(SILENCE_MS)]));
          delayMs = typeof everyMs === 'number' ? everyMs : everyMs(data);
          const text = delayMs > 0 ? JSON.stringify(data) : 'last';
          if (text !== shown && !leaving.signal.aborted) setState({ key, data, error: null });
          if (delayMs === 0) return;
          shown = text;
        } catch (error) {
          if (leaving.signal.aborted) return;
          shown = '';
          setState((old) => ({ key, data: old.key === key ? old.data : null, error: error as CallError }));
        }
        // A slow answer is asked for less often. One that a decision has overtaken is asked for again at once.
        if (seen === decisions.value)
          await nextLook(delayMs + Math.min(Date.now() - beganMs, 2 * delayMs), leaving.signal);
      }
    }
    if (input) void keepAsking(input);
    return () => leaving.abort();
  }, [key, renewOn]);

  return state.key === key ? state : LOADING;
}
