// Guesses from a check's command line whether it lints, builds or tests. An unknown command is taken to run tests.
import type { Check } from './check-result.js';

const READS_ONLY =
  /lint|fmt|format|prettier|ruff|clippy|flake8|\bvet\b|mypy|typecheck|\btsc\b.*--noEmit|\bcargo check\b/;
const BUILDS = /\btsc\b|\b(npm|pnpm|yarn|bun|cargo|go|swift|dotnet)\b.* (build|compile)\b/;

/** Changing folder is no step of its own. */
const stepsOf = (command: string): string[] => command.split(/&&|;/).filter((step) => !/^\s*(cd\s|$)/.test(step));

export const runsTests = (command: string): boolean =>
  stepsOf(command).some((step) => /test/.test(step) || !(READS_ONLY.test(step) || BUILDS.test(step)));

/** Whether a later check may need what this one writes. */
const mayBuild = (command: string): boolean =>
  runsTests(command) || stepsOf(command).some((step) => !READS_ONLY.test(step));

/** `wanted` with the checks before them that build, in their order. */
export function withBuilds<T extends Check>(
  all: T[],
  wanted: T[],
  isNeeded = (command: string) => !runsTests(command),
): T[] {
  const last = all.findLastIndex((check) => wanted.includes(check));
  return all.filter(
    (check, index) => wanted.includes(check) || (index < last && mayBuild(check.command) && isNeeded(check.command)),
  );
}

/** The project's checks that only build. */
export const buildsAmong = (checks: Check[]): Check[] =>
  checks.filter(({ command, own }) => !own && mayBuild(command) && !runsTests(command));
