import type { Trouble } from '../loop/trouble.js';
import type { Diagnosis } from './diagnosis.js';
import { ADVICE, BAD_COMMAND_LINE } from './messages.js';
import type { Tally } from './tally.js';
import { clip, plainLines } from './text.js';
import type { AgentAdapter } from './types.js';

/** Not every code above 128: Gemini exits with the HTTP status modulo 256. */
const SIGNALS: Record<number, string> = {
  129: 'SIGHUP',
  130: 'SIGINT',
  131: 'SIGQUIT',
  134: 'SIGABRT',
  137: 'SIGKILL',
  139: 'SIGSEGV',
  143: 'SIGTERM',
};

export interface Ending {
  adapter: AgentAdapter;
  tally: Tally;
  diagnosis: Diagnosis;
  prompt: string;
  /** The CLI prints events, so its stderr is its own and not that of the work. */
  structured: boolean;
  exitCode: number | null;
  stderr: string;
}

/** Whether `text` goes on after its first line with something that is no part of an error message. */
function movesOn(text: string): boolean {
  const lines = plainLines(text);
  return lines.length > 1 && !ADVICE.test(lines.at(-1) ?? '');
}

/** An error that was printed as if it were the answer. */
function disguisedError({ tally, diagnosis, prompt, exitCode }: Ending, lastErrorLine: string): Trouble | null {
  const clean = exitCode === 0 && tally.complete;
  const usersPatterns = !(clean && tally.tools.count > 0);
  // After a clean exit with an answer, stderr holds only errors that were got past.
  const answered = clean && tally.finalText !== '';
  for (const text of [tally.lastPlainLine, tally.finalText, answered ? '' : lastErrorLine]) {
    const trouble = diagnosis.ofBareMessage(text, { usersPatterns });
    if (trouble && !(clean && (prompt.includes(trouble.message) || movesOn(text)))) return trouble;
  }
  return null;
}

/** Start-up failures print only to stderr, often followed by a stack trace or the whole help text. */
function startUpError({ diagnosis }: Ending, lines: string[]): Trouble | null {
  const refusal = lines.find((line) => BAD_COMMAND_LINE.test(line));
  if (refusal) {
    const remedy = 'Check --agent-arg and --agent-mode, and that the agent CLI is up to date.';
    return diagnosis.ofFailure({ kind: 'setup', message: refusal, remedy });
  }
  const troubles = lines
    .filter((line) => !line.startsWith('at '))
    .slice(-50)
    .map((message) => diagnosis.ofFailure({ message }));
  return troubles.findLast(({ kind }) => kind !== 'error') ?? null;
}

function describeExit(exitCode: number | null): string {
  if (exitCode === null) return 'ended before finishing, with no exit status';
  return exitCode === 0 ? 'exit 0 without a result' : `exit ${exitCode}`;
}

/** What went wrong with a call that is over, if anything. */
export function judgeEnding(ending: Ending): Trouble | null {
  const { adapter, tally, exitCode, structured } = ending;
  const lines = plainLines(ending.stderr);
  const lastErrorLine = lines.at(-1) ?? '';

  if (exitCode === 126 || exitCode === 127) {
    return { kind: 'setup', message: clip(lastErrorLine, 500) || describeExit(exitCode), remedy: adapter.install };
  }
  // Before signals: a call that was ended because of its trouble must still report that trouble.
  if (tally.trouble) return tally.trouble;
  const signal = SIGNALS[exitCode ?? 0];
  // A CLI can outlive its last event, waiting for a background command; ending it then loses nothing.
  const lingered = signal !== undefined && structured && tally.complete;
  if (signal && !lingered) return { kind: 'error', message: `ended by ${signal}` };
  if (tally.interrupted) return { kind: 'error', message: 'interrupted' };

  const disguised = disguisedError(ending, lastErrorLine);
  if (disguised) return disguised;
  if (tally.complete && (!exitCode || lingered || tally.exitCodeMisleads)) return null;

  const neverStarted = structured && exitCode !== null && !tally.answered && tally.tools.count === 0;
  const cause = neverStarted ? startUpError(ending, lines) : null;
  const detail = clip(lastErrorLine || tally.lastPlainLine.trim(), 500);
  return cause ?? { kind: 'error', message: describeExit(exitCode) + (detail && `: ${detail}`) };
}
