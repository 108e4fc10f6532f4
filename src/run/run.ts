import { existsSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import { writePrivate } from '../host/files.js';
import { RalphError } from '../loop/errors.js';
import type { Limits, Phase, PhaseRef, Totals } from '../loop/facts.js';
import { clip, oneLine } from '../loop/format.js';
import { spentLimit } from '../loop/limits.js';
import { addSpend, addUsd, NO_SPEND, type Spend } from '../loop/spend.js';
import type { PromptSettings } from '../settings/config-file.js';
import { defaultSettings, settingsForPrompt } from '../settings/resolve.js';
import type { Settings } from '../settings/table.js';
import { makeRedactor } from './redact.js';
import { Ledger } from './store/ledger.js';
import { changedSettings } from './store/orders.js';
import { runPath } from './store/paths.js';
import { loadRun, type RunRecord } from './store/run-record.js';

/** A record from an earlier release lacks the settings added since. */
const DEFAULTS = defaultSettings();

/** One phase of a run, as its files on this machine describe it. */
export class Run {
  readonly ref: PhaseRef;
  /** The environment of the shell that started the run, with `--env` on top and without our key. */
  readonly env: NodeJS.ProcessEnv;
  readonly redact: (text: string) => string;

  constructor(
    readonly record: RunRecord,
    readonly phase: Phase,
  ) {
    if (!record.phases.includes(phase)) throw new RalphError('Refused: this run has no such phase.');
    this.ref = { loop: record.loop, run: record.run, phase };
    this.env = { ...record.env, ...record.resolved.settings.env, RALPH_KEY: undefined };
    this.redact = makeRedactor(record.resolved.settings, record.env);
  }

  static open(ref: PhaseRef): Run {
    return new Run(loadRun(ref), ref.phase);
  }

  get isLastPhase(): boolean {
    return this.record.phases.at(-1) === this.phase;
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
    return { ...DEFAULTS, ...own, ...changedSettings(this.ref) };
  }

  limits(settings = this.settings()): Limits {
    return {
      maxIterations: settings['max-iterations'],
      maxCostUsd: settings['max-cost'],
      maxTotalCostUsd: settings['max-total-cost'],
      maxTokens: settings['max-tokens'],
      deadlineMs: settings['max-duration'] && this.record.startedAtMs + settings['max-duration'],
      maxNoProgress: settings['max-no-progress'],
      maxFailures: settings['max-failures'],
      maxAttempts: settings['max-attempts'],
      maxRetries: settings['max-retries'],
      retryDelayMs: settings['retry-delay'],
      cooldownMs: settings.cooldown,
      parallel: this.phase === 'build' ? settings.parallel : 1,
      hasFallback: settings['fallback-agent'] !== undefined,
      review: settings.review && (this.phase === 'build' || this.phase === 'prompt'),
      notify: Boolean(settings['notify-url'] ?? settings['notify-cmd']),
    };
  }

  /** What the ledger says, plus `running` for calls that are not in it yet. */
  totals(running: Spend = NO_SPEND): Totals {
    const ledger = Ledger.of(this.ref.loop);
    return {
      spend: [ledger.usedBy(this.ref.run).spend, running].reduce(addSpend, this.record.carried.spend),
      checkoutCostUsd: addUsd(ledger.costUsd, running.costUsd),
    };
  }

  /** Whether the run's money or tokens are used up. */
  isSpent(running: Spend = NO_SPEND): boolean {
    return spentLimit({ ...this.limits(), deadlineMs: 0 }, this.totals(running), 0) !== null;
  }

  iterationsUsed(): number {
    return this.record.carried.iterations + Ledger.of(this.ref.loop).usedBy(this.ref.run).iterations;
  }

  /** Text from a user, an agent or a program, made fit for workflow history: one short line with no secret. */
  safe(text: string, length = 300): string {
    return clip(oneLine(this.redact(stripVTControlCharacters(text))), length);
  }

  /** Ends whatever this run has running, and lets nothing more start. */
  halt(): void {
    writePrivate(this.path('halt'), '');
  }

  get halted(): boolean {
    return existsSync(this.path('halt'));
  }
}
