import { existsSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import { tokenVariables } from '../../forges/registry.js';
import { RalphError } from '../../loop/errors.js';
import type { Phase, PhaseRef } from '../../loop/facts.js';
import { clip, oneLine } from '../../loop/format.js';
import type { PromptSettings } from '../../settings/config-file.js';
import { defaultSettings, settingsForPrompt } from '../../settings/resolve.js';
import type { Settings } from '../../settings/table.js';
import { changedSettings } from './control-requests.js';
import { jobFilesPath, runPath } from './paths.js';
import { makeRedactor } from './redact.js';
import { loadRun, type RunRecord } from './run-record.js';

/** A record from an earlier release lacks the settings added since. */
const DEFAULTS = defaultSettings();

/** Whether a job stays with the run's pull request. */
export const isFollowed = ({ resolved: { settings } }: RunRecord): boolean => settings.follow || settings.merge;

/** One phase of a run: its settings, its environment and its folder. */
export class Run {
  readonly ref: PhaseRef;
  /** The environment of the shell that started the run, with `--env` on top and without what is ours alone. */
  readonly env: NodeJS.ProcessEnv;
  /** The environment for the forge and the tracker, and for git where it talks to a remote. */
  readonly forgeEnv: NodeJS.ProcessEnv;
  readonly redact: (text: string) => string;
  /** Set for a person's decision: the number that its worktree has, and what to do while it waits for the queue. */
  readonly firstCheckWorktree?: number;
  onQueueBusy?(): void;

  constructor(
    readonly record: RunRecord,
    readonly phase: Phase,
  ) {
    if (!record.phases.includes(phase)) throw new RalphError('Refused: this run has no such phase.');
    this.ref = { loop: record.loop, run: record.run, phase };
    this.env = {
      ...record.env,
      ...record.resolved.settings.env,
      RALPH_KEY: undefined,
      RALPH_POOL_KEY: undefined,
      RALPH_HIDDEN_CHECK: undefined,
    };
    this.forgeEnv = { ...this.env };
    const { pr, tracker } = record.resolved.settings;
    if (pr || this.readsForge) for (const name of tokenVariables(tracker)) delete this.env[name];
    this.redact = makeRedactor(record.resolved.settings, record.env);
  }

  static open(ref: PhaseRef): Run {
    return new Run(loadRun(ref), ref.phase);
  }

  get isLastPhase(): boolean {
    return this.record.phases.at(-1) === this.phase;
  }

  /** Whether a job made this run, and gave it its branch and its plan. */
  get isStartedByJob(): boolean {
    return existsSync(this.jobFilesPath());
  }

  get isInJob(): boolean {
    return isFollowed(this.record) || this.isStartedByJob;
  }

  private get readsForge(): boolean {
    return this.isInJob && !this.record.staysLocal;
  }

  /** An agent that logs in with a forge's token keeps it, unless text from the forge can reach it. */
  envOfAgent({ forgeTokens = [] }: { forgeTokens?: string[] }): NodeJS.ProcessEnv {
    const kept = this.readsForge ? [] : forgeTokens.filter((name) => this.forgeEnv[name]);
    return { ...this.env, ...Object.fromEntries(kept.map((name) => [name, this.forgeEnv[name]])) };
  }

  jobFilesPath(...parts: string[]): string {
    return jobFilesPath(this.ref, ...parts);
  }

  get promptName(): string {
    return this.isLastPhase ? this.record.promptName : this.phase;
  }

  path(...parts: string[]): string {
    return runPath(this.ref, ...parts);
  }

  /** The settings now: `set` may have changed some since the start. */
  settings(frontMatter: PromptSettings = {}): Settings {
    const own = settingsForPrompt(this.record.resolved, this.promptName, frontMatter);
    return { ...DEFAULTS, ...own, pr: own.pr || Boolean(isFollowed(this.record)), ...changedSettings(this.ref) };
  }

  /** Text from a user, an agent or a program, made fit for workflow history: one short line with no secret. */
  safe(text: string, length = 300): string {
    return clip(oneLine(this.redact(stripVTControlCharacters(text))), length);
  }
}

/** A run in its last phase. */
export const runOf = (record: RunRecord): Run => new Run(record, record.phases.at(-1) ?? 'build');
