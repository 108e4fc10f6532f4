import type { VNode } from 'preact';
import { useState } from 'preact/hooks';

/** The start of a long list, and the button that shows the rest. */
export function useFirstFew<T>(all: T[], atFirst: number): { shown: T[]; showAllButton: VNode | null } {
  const [showsAll, setShowsAll] = useState(false);
  if (showsAll || all.length <= atFirst) return { shown: all, showAllButton: null };
  return {
    shown: all.slice(0, atFirst),
    showAllButton: (
      <button class="quiet" onClick={() => setShowsAll(true)}>
        Show all {all.length}
      </button>
    ),
  };
}
