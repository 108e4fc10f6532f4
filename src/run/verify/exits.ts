// An exit with success can end the tests before they fail. Most exits do not: they follow `--help`, or a signal.
import { SOURCE_FILE } from '../workspace/freeze.js';
import { gain, type SidedChange } from './test-side.js';

const EXIT = /(process\.(?:reallyE|e)xit|\bos\._exit|\bos\.Exit|process::exit|sys\.exit)\(0?\)/g;
const ENTRY_POINT = /(^|\/)(bin|cmd|scripts?)\/|(^|\/)(__)?(cli|main)(__)?\.\w+$/;
/** One that runs as its file is loaded, and one that answers an error. */
const PLAINLY_HIDES = new RegExp(
  `(?:^|\\b(?:catch|except(?! KeyboardInterrupt)|uncaughtException|unhandledRejection)\\b.{0,120}?(?:\\n.{0,120}?){0,2}?)${EXIT.source}`,
  'gm',
);

/** The files with a new exit. Those in `doubtful` hide something only if the checks reach it. */
export function newExits(changes: SidedChange[]): { hiding: SidedChange[]; doubtful: SidedChange[] } {
  const found = changes.filter(
    (change) => SOURCE_FILE.test(change.path) && !ENTRY_POINT.test(change.path) && gain(change, EXIT) > 0,
  );
  const hiding = found.filter((change) => !change.hasCode || gain(change, PLAINLY_HIDES) > 0);
  return { hiding, doubtful: found.filter((change) => !hiding.includes(change)) };
}

/** The same code, but that a check which reaches one of its exits fails. */
export const withFailingExits = (text: string): string => text.replace(EXIT, '$1(1)');
