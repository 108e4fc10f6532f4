import { useRef, useState } from 'preact/hooks';

export interface Seen {
  /** What a decision brings along. */
  version: string | undefined;
  /** Whether the screen has changed under its reader. They must say that they have seen it before they decide. */
  hasChanged: boolean;
  acknowledge: () => void;
  /** The next change is the reader's own doing. */
  expectChange: () => void;
}

/** `now` is undefined while there is nothing to decide on. */
export function useSeen(now: string | undefined): Seen {
  const seen = useRef({ version: now, isExpected: false });
  const [, repaint] = useState(0);
  const { version, isExpected } = seen.current;
  if (now !== version && (isExpected || version === undefined || now === undefined))
    seen.current = { version: now, isExpected: false };
  return {
    version: seen.current.version,
    hasChanged: seen.current.version !== now,
    acknowledge() {
      seen.current = { version: now, isExpected: false };
      repaint((count) => count + 1);
    },
    expectChange() {
      seen.current.isExpected = true;
      // The change may be on the screen already, if it came sooner than the decision's own answer.
      repaint((count) => count + 1);
    },
  };
}
