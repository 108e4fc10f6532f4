import { promptArgument, shellCommand } from './command-line.js';
import { withoutEcho } from './echo.js';
import type { Tally } from './tally.js';
import { MAX_FINAL_TEXT, Tail } from './text.js';
import type { AgentAdapter, AgentRequest, Invocation, StreamReader, TranscriptOptions } from './types.js';

function invoke(request: AgentRequest, withPrompt: boolean): Invocation {
  const args = [...request.extraArgs, ...(withPrompt ? [promptArgument(request.prompt)] : [])];
  return {
    argv: shellCommand(request.program, args),
    env: {
      RALPH_AGENT_PERMISSION: request.permission,
      ...(request.model && { RALPH_AGENT_MODEL: request.model }),
      ...(request.mode && { RALPH_AGENT_MODE: request.mode }),
    },
  };
}

function read(tally: Tally, { prompt }: TranscriptOptions): StreamReader {
  // Room for an echo of the prompt and for the last line's end, which are both dropped.
  const output = new Tail(MAX_FINAL_TEXT + prompt.length + 1);
  tally.answered = true;
  return {
    line(line) {
      output.add(line.endsWith('\r') ? `${line.slice(0, -1)}\n` : `${line}\n`);
      tally.show(line);
    },
    end(exitCode) {
      const text = withoutEcho(output.toString(), prompt, output.truncated).trim().slice(-MAX_FINAL_TEXT);
      tally.finalText = text;
      tally.lastPlainLine = text.slice(text.lastIndexOf('\n') + 1);
      // Plain text has no last event; only an exit status shows that the command finished.
      tally.complete = exitCode !== null;
      tally.answered = text !== '' || (exitCode !== 126 && exitCode !== 127);
    },
  };
}

export const custom: AgentAdapter = {
  name: 'custom',
  programs: [],
  install:
    'Set --agent-cmd to a shell command that exists and is executable. A worktree has only what is committed or named with --copy.',
  login: 'Log in to the tool that --agent-cmd runs, or set its API key.',
  reports: 'nothing',
  acceptsBudget: false,
  efforts: [],
  stateDirs: () => [],
  credential: () => "the command's own credentials",
  headless: (request) => invoke(request, request.promptAsArgument),
  // The terminal has stdin, so an argument is the only way in.
  interactive: (request) => invoke(request, true),
  read,
};
