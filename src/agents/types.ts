import type { QuotaWindow } from '../loop/quota.js';
import type { Spend } from '../loop/spend.js';
import type { Trouble } from '../loop/trouble.js';
import type { Json } from './json.js';
import type { Tally } from './tally.js';

/**
 * `read` changes nothing; `edit` allows file edits; `develop` adds toolchains, the project's scripts and everyday shell
 * tools; `all` asks for nothing. Each allows the listed commands too.
 */
export type Permission = 'read' | 'edit' | 'develop' | 'all';

export type Environment = Record<string, string | undefined>;

export interface AgentRequest {
  /** The program to run; for `custom` and `acp`, the user's shell command. */
  program: string;
  /** `custom` only: pass the prompt as the last argument as well as on stdin. */
  promptAsArgument: boolean;
  prompt: string;
  cwd: string;
  /** An empty folder outside the checkout that the agent may write to. */
  scratchDir: string;
  env: Environment;
  permission: Permission;
  /** Shell commands to allow at any level: the checks, and any the user added. */
  allowedCommands: string[];
  model?: string;
  mode?: string;
  /** Reasoning effort: one of the adapter's `efforts`. */
  effort?: string;
  /** What this call may spend, for CLIs that take a budget. */
  budgetUsd?: number;
  extraArgs: string[];
}

export interface Invocation {
  argv: string[];
  /** Variables to set on top of the request's; undefined unsets one. */
  env: Environment;
}

export type ToolAction = 'read' | 'create' | 'edit' | 'run' | 'other';

/** What a person watching would want to see. `target` is a path or a command. */
export type AgentEvent =
  | { type: 'text'; text: string }
  | { type: 'tool'; name: string; action: ToolAction; target: string }
  | { type: 'notice'; text: string };

export interface TranscriptOptions {
  cwd: string;
  scratchDir: string;
  env: Environment;
  /** The prompt, so that an echo of it is never taken for the agent's words. */
  prompt: string;
  /** The model asked for, for pricing when the stream names none. */
  model?: string;
  /** The user's own regular expressions for a usage-limit message. */
  limitPatterns: string[];
  now: () => number;
}

export interface CallReport extends Spend {
  trouble: Trouble | null;
  /** The agent's last message: never tool output, a subagent's text or the prompt. At most its last 256 KB. */
  finalText: string;
  model: string | null;
  toolCalls: number;
  /** Distinct paths, relative to the checkout where inside it; at most 1,000 of each. */
  files: { read: string[]; created: string[]; edited: string[] };
  /** Commands or tools that the CLI refused, in the form that `flagsToAllow` reads; at most 20. */
  denied: string[];
}

/** A file in which the CLI logs usage as JSON lines: the one below `dir` whose path ends with `suffix`. */
export interface UsageLog {
  dir: string;
  suffix: string;
}

/** Reads one call's output line by line, in bounded memory. No method throws, whatever the input. */
export interface Transcript {
  push(line: string): AgentEvent[];
  /** Where to find usage that stdout lacks, once that is known. Its lines go to `pushUsage`, live and at the end. */
  usageLog(): UsageLog | null;
  pushUsage(line: string): void;
  /** The spend so far. */
  spend(): Spend;
  /** The CLI has printed its last event, and no model has answered since. */
  isComplete(): boolean;
  /** What the CLI has said so far of its subscription's windows. */
  windows(): QuotaWindow[];
  /** Trouble that justifies ending the call now, instead of letting the CLI retry for minutes. */
  fatal(): Trouble | null;
  /** `exitCode` is the shell's (128 + signal after a kill), or null when nobody saw it. `stderr` is its last 64 KB. */
  finish(end: { exitCode: number | null; stderr: string }): CallReport;
}

/** Turns one CLI's output into entries in a tally. */
export interface StreamReader {
  /** A line of stdout that is a JSON object. */
  event?(event: Json): void;
  /** Every line of stdout, for a CLI that prints plain text. */
  line?(line: string): void;
  /** A line of the usage log. */
  usage?(record: Json): void;
  /** The last chance to add to the tally, from what only the exit shows. */
  end?(exitCode: number | null, stderr: string): void;
}

export interface AgentAdapter {
  name: string;
  /** Executables looked for on PATH, in order. */
  programs: string[];
  /** A one-line remedy for when the program is missing. */
  install: string;
  /** A one-line remedy for when it has no working login. */
  login: string;
  /**
   * A command of the CLI that tells, with no call to a model, that it has no login. Null where it could not tell.
   * `read` gives a file's text.
   */
  loginQuery?(env: Environment, read: (path: string) => string | null): { args: string[]; denial: RegExp } | null;
  /** The most that it can be relied on to print. With `events`, any cost is a bonus that no cap may rest on. */
  reports: 'cost' | 'tokens' | 'events' | 'nothing';
  /** Whether it tells how much of a subscription's windows is used. */
  reportsQuota?: boolean;
  /** Whether its variables make it use an API account, which has no such windows. */
  isBilledPerToken?(env: Environment): boolean;
  acceptsBudget: boolean;
  /** The words that it takes for reasoning effort, lowest first; none if it has no such setting. */
  efforts: string[];
  /** A sentence on why it may have gone silent, for a call that the idle timeout ended. */
  silenceHint?: string;
  /** Model names that the CLI resolves to a listed model by itself. */
  modelAliases?: string[];
  /** Absolute files and folders that it must be able to write inside a sandbox. */
  stateDirs(env: Environment): string[];
  /** A forge's variables that it also logs in with. */
  forgeTokens?: string[];
  /** A phrase that says which kind of credential is in use; never a value. */
  credential(env: Environment): string;
  /** One unattended call. The caller writes the prompt to stdin and closes it. */
  headless(request: AgentRequest): Invocation;
  /** It has no terminal UI, so `--interactive` is refused. */
  lacksTerminal?: boolean;
  /** The CLI's own terminal UI, opened with the prompt. */
  interactive(request: AgentRequest): Invocation;
  read(tally: Tally, options: TranscriptOptions): StreamReader;
}
