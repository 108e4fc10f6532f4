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
  error: Error | null;
  /** `work` gives the news. Resolves to whether it went well. */
  run: (work: () => Promise<string>) => Promise<boolean>;
}

export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, 'run'>>({ isBusy: false, error: null });
  async function run(work: () => Promise<string>): Promise<boolean> {
    if (state.isBusy) return false;
    setState({ isBusy: true, error: null });
    try {
      news.set({ text: await work(), isGood: true });
      setState({ isBusy: false, error: null });
      return true;
    } catch (error) {
      const kind = error instanceof CallError ? error.kind : 'failed';
      if (kind === 'outdated') news.set({ text: (error as Error).message, isGood: false });
      const lost = new Error("The page's server did not answer. Once it is back, look whether this took effect.");
      setState({ isBusy: false, error: kind === 'outdated' ? null : kind === 'offline' ? lost : (error as Error) });
      return false;
    } finally {
      lookAgain();
    }
  }
  return { ...state, run };
}
