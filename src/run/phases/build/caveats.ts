// Collects the builders' closing messages for the auditor, since that is where they mention what they left out.
import { clip, oneLine } from '../../../loop/format.js';
import { withoutMessage } from '../../agent/claims.js';
import { readRunHistory, type Attempt } from '../../plan/run-history.js';
import { TITLE_CHARS } from '../../plan/built-in-tasks.js';
import { tasksOf } from '../../plan/tracking.js';
import { readIterationRecord } from '../../store/iterations.js';
import { callPath } from '../../store/paths.js';
import type { PhaseContext } from '../../store/phase-state.js';

const ALL_CHARS = 24_000;
const LEAST_CHARS = 200;
const MOST_CHARS = 1500;
const DOUBT =
  /\b(?:not|no|never|only|but|except|however|yet|still|left|skip\w*|assum\w*|caveats?|note|todo|stub\w*|un(?:tested|verified|handled)|missing|later)\b|n['’]t\b/i;

/** Where it is too long, the sentences that sound like a doubt are kept. */
function shorten(said: string, chars: number): string {
  if (said.length <= chars) return oneLine(said);
  return clip(
    oneLine(
      said
        .split(/(?<=[.!?])\s+|\n/)
        .filter((sentence) => DOUBT.test(sentence))
        .join(' '),
    ),
    chars,
  );
}

/** One line for each landed part of the plan's tasks, in this run or an earlier one whose folder is still there. */
export function caveatsOf({ run, state }: PhaseContext): string[] {
  const { loop } = run.ref;
  const titles = new Set(tasksOf(state.taskFile, state.tasks.text).map(({ title }) => run.safe(title, TITLE_CHARS)));
  const landed = readRunHistory(loop)
    .flatMap(({ attempts }) => attempts)
    .filter(({ task, verdict }) => titles.has(task.title) && ['done', 'progress'].includes(verdict))
    .slice(-ALL_CHARS / LEAST_CHARS);
  const chars = Math.min(MOST_CHARS, ALL_CHARS / landed.length);
  const saidIn = ({ run: name, seq }: Attempt): string =>
    readIterationRecord(callPath({ loop, run: name, phase: 'build', seq }))?.closingMessage ?? '';
  return landed.flatMap((attempt) => {
    const said = [shorten(withoutMessage(saidIn(attempt)), chars), ...attempt.flags.map((flag) => `Flagged: ${flag}`)];
    return said.some(Boolean) ? `${attempt.task.title}: ${said.join(' ').trim()}` : [];
  });
}
