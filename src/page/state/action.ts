import { useState } from 'preact/hooks';
import { CallError } from './api.js';
import { lookAgain } from './query.js';
import { Store } from './store.js';

/** What came of the last decision. It outlives the card that the decision removes. */
export const news = new Store<{ text: string; isGood: boolean } | null>(null);

/** A decision that was made and changed nothing, with the output that says why. */
export class Declined extends Error {
  constructor(
    message: string,
    readonly output: string,
  ) {
    super(message);
  }
}

export interface Action {
  isBusy: boolean;
  declined: Declined | null;
  /** `work` gives the news, if there is any. Resolves to whether it went well. */
  run: (work: () => Promise<string | null>) => Promise<boolean>;
}

const NO_ANSWER = "The page's server did not answer. Once it is back, look whether that took effect.";

export function useAction(): Action {
  const [isBusy, setBusy] = useState(false);
  const [declined, setDeclined] = useState<Declined | null>(null);
  async function run(work: () => Promise<string | null>): Promise<boolean> {
    if (isBusy) return false;
    setBusy(true);
    setDeclined(null);
    news.set(null);
    try {
      const text = await work();
      if (text) news.set({ text, isGood: true });
      return true;
    } catch (error) {
      const isLost = error instanceof CallError && error.kind === 'offline';
      if (error instanceof Declined) setDeclined(error);
      else news.set({ text: isLost ? NO_ANSWER : (error as Error).message, isGood: false });
      return false;
    } finally {
      setBusy(false);
      lookAgain();
    }
  }
  return { isBusy, declined, run };
}
