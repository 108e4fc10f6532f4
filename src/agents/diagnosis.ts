import { escapeRegExp } from '../loop/format.js';
import type { Trouble, TroubleKind } from '../loop/trouble.js';
import { kindOfBareMessage, kindOfError, kindOfStatus } from './messages.js';
import { readResetTime } from './reset-time.js';
import { clip, plainLines } from './text.js';
import type { AgentAdapter, TranscriptOptions } from './types.js';

const MAX_MESSAGE = 1000;
const MAX_BARE_MESSAGE = 400;

/** An error as a CLI reports it. */
export interface Failure {
  message: string;
  /** What the CLI's structured fields say it is. Wording that is more specific than "transient" or "error" wins. */
  kind?: TroubleKind;
  /** The HTTP status, used when nothing else tells. */
  status?: number;
  resetAtMs?: number;
  remedy?: string;
}

function compile(pattern: string): RegExp {
  try {
    return new RegExp(pattern, 'i');
  } catch {
    return new RegExp(escapeRegExp(pattern), 'i');
  }
}

/** Turns what a CLI said into a kind of trouble, with its remedy and reset time. */
export class Diagnosis {
  private readonly limitPatterns: RegExp[];

  constructor(
    private readonly adapter: AgentAdapter,
    private readonly options: TranscriptOptions,
  ) {
    this.limitPatterns = options.limitPatterns.filter(Boolean).map(compile);
  }

  ofFailure(failure: Failure): Trouble {
    const message = plainLines(clip(failure.message, MAX_MESSAGE)).join(' ') || 'an error with no message';
    const vague = failure.kind === undefined || failure.kind === 'transient' || failure.kind === 'error';
    const stated = (vague ? kindOfError(message) : null) ?? failure.kind ?? kindOfStatus(failure.status ?? 0);
    return this.describe(this.isUsersLimit(message) ? 'usage-limit' : (stated ?? 'error'), { ...failure, message });
  }

  /** Trouble only if `text`, which may be the agent's own words, is nothing but an error message. */
  ofBareMessage(text: string, { usersPatterns }: { usersPatterns: boolean }): Trouble | null {
    if (text.length > 2 * MAX_BARE_MESSAGE) return null;
    const message = plainLines(text).join(' ');
    if (message === '' || message.length > MAX_BARE_MESSAGE) return null;
    const kind = usersPatterns && this.isUsersLimit(message) ? 'usage-limit' : kindOfBareMessage(message);
    return kind && this.describe(kind, { message });
  }

  private isUsersLimit(message: string): boolean {
    return this.limitPatterns.some((pattern) => pattern.test(message));
  }

  private describe(kind: TroubleKind, failure: Failure): Trouble {
    const trouble: Trouble = { kind, message: failure.message };
    const remedy = failure.remedy ?? this.remedyFor(kind);
    if (remedy) trouble.remedy = remedy;
    if (kind === 'usage-limit' || kind === 'transient') {
      const resetAtMs = failure.resetAtMs || readResetTime(failure.message, this.options.now(), this.options.env.TZ);
      if (resetAtMs) trouble.resetAtMs = resetAtMs;
    }
    return trouble;
  }

  private remedyFor(kind: TroubleKind): string | undefined {
    if (kind === 'auth') return this.adapter.login;
    if (kind === 'billing')
      return "Add credit to the provider's account or ask its admin, or choose another agent with --agent.";
    if (kind !== 'setup') return undefined;
    const asked = this.options.model ? ` (now ${this.options.model})` : '';
    return `Set --model${asked} to a model that this agent and account can use.`;
  }
}
