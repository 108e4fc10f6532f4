// A check's result, and its wording for people and for agents.
import * as z from 'zod/mini';
import { LineReader } from '../../host/lines.js';
import { commandLabel, listSome } from '../../loop/format.js';
import { TestResults } from '../../tasks/checks/test-names.js';
import { bullets, fenced } from '../agent/prompt-text.js';
import { commandResultSchema, logFilesIn } from '../exec/command.js';
import { artifactsSchema } from '../store/artifacts.js';
import { boolean, text, texts } from '../store/fact-schemas.js';
import { changesSchema } from '../store/pending-landing.js';

export const checkSchema = z.object({
  command: text,
  /** Neither its command nor its output may reach an agent. */
  hidden: z.optional(boolean),
  /** The task's own check, and not the project's. */
  own: z.optional(boolean),
});
export type Check = z.infer<typeof checkSchema>;

export const checkResultSchema = z.object({
  ...checkSchema.shape,
  ...commandResultSchema.shape,
  failingTests: texts,
  artifacts: z.optional(artifactsSchema),
  /** The host of a pool that ran it. */
  host: z.optional(text),
  /** The set-up command failed, so the check never ran. */
  inSetUp: z.optional(boolean),
  /** Set when it failed twice: whether it did so in the same way. */
  failsAlike: z.optional(boolean),
  /** Set when it failed and then passed on the same tree: `alongside` if other checks ran beside the first try. */
  flake: z.optional(z.object({ failingTests: texts, alongside: boolean })),
});
export type CheckResult = z.infer<typeof checkResultSchema>;

export const checkRunSchema = z.object({
  results: z.array(checkResultSchema),
  /** The tracked files that the checks changed. */
  written: changesSchema,
  /** Whether they ran with no build output from before, and whether on the commit's files and no others. */
  isClean: boolean,
  isExact: boolean,
  /** Whether other checks ran at the same time. */
  alongside: boolean,
});
export type CheckRun = z.infer<typeof checkRunSchema>;

export const HIDDEN_LABEL = 'a hidden check';

export async function testsIn(logDir: string): Promise<TestResults> {
  const tests = new TestResults();
  for (const path of logFilesIn(logDir)) await new LineReader(path, (line) => tests.push(line)).finish();
  return tests;
}

export const labelOf = ({ command, hidden }: Check): string => (hidden ? HIDDEN_LABEL : `\`${commandLabel(command)}\``);

export const allPass = (results: Pick<CheckResult, 'passed'>[]): boolean =>
  results.length > 0 && results.every(({ passed }) => passed);

export function nameFailures(failures: CheckResult[]): string {
  const tests = failures.flatMap(({ failingTests }) => failingTests);
  const checks = listSome(failures.map((failure) => `${labelOf(failure)} (${failure.how})`));
  return `${checks} failed${tests.length > 0 ? `: ${listSome(tests, 3)}` : ''}`;
}

/** For a prompt. */
export function showFailures(failures: CheckResult[]): string {
  const parts = failures.flatMap(({ command, hidden, how, excerpt, failingTests }) => [
    hidden ? 'A check that you cannot see failed.' : `\`${command}\` failed (${how}):\n\n${fenced(excerpt)}`,
    ...(failingTests.length > 0 ? [`Its failing tests:\n\n${bullets(failingTests.slice(0, 30))}`] : []),
  ]);
  return parts.join('\n\n');
}

export function describeFlakes(results: CheckResult[]): string[] {
  return results.flatMap(({ flake, ...check }) => {
    if (!flake) return [];
    const tests = flake.failingTests.length > 0 ? ` (${listSome(flake.failingTests, 3)})` : '';
    const advice = flake.alongside ? ' If checks cannot run side by side, use RALPH_PORT or --check-slots 1.' : '';
    return `${labelOf(check)} is flaky, or was misled by old build output: it failed once${tests}, and then passed on the same tree from a clean start.${advice}`;
  });
}
