// Runs checks. A result belongs to a tree and a command, and is never asked for twice.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { shortHash } from '../../host/home.js';
import { readRecord, writeRecord } from '../../host/records.js';
import { tryInstall } from '../workspace/set-up.js';
import type { WorkDir } from '../workspace/work-dir.js';
import { runShell } from '../exec/command.js';
import { limitsOf } from '../store/budget.js';
import { text } from '../store/fact-schemas.js';
import type { Run } from '../store/run.js';
import { checkResultSchema, testsIn, type Check, type CheckResult } from './check-result.js';
import { CheckSlots } from './slots.js';

export interface CheckOptions {
  /**
   * Names what the folder holds. A failure stands for `asker` alone, because a later call may mend what git does not
   * see, such as installed packages.
   */
  tree?: { id: string; asker: string };
  /** Whether a failure would be anyone's fault, and so gets a second try. */
  isBlamed?: (failure: CheckResult) => boolean | Promise<boolean>;
  /** Run the quickest first, and stop at the first failure that is blamed. It gives each check's last duration. */
  stopEarly?: (check: Check) => number;
  /** A failure that is hoped for needs no second try. */
  oneTry?: boolean;
}

const MOST_NAMES = 200;
const storedSchema = z.object({ asker: text, result: checkResultSchema });

async function runCheck(
  run: Run,
  workDir: WorkDir,
  logDir: string,
  check: Check,
  options: CheckOptions,
): Promise<CheckResult> {
  const { command, hidden, own } = check;
  const slots = CheckSlots.of(run.path(), limitsOf(run).checkSlots ?? 1);
  async function attempt(dir: string, isSecond: boolean): Promise<CheckResult & { alongside: boolean }> {
    // Files that cannot be installed fail every check.
    const uninstalled = await tryInstall(run, workDir);
    const result = uninstalled
      ? { ...uninstalled, alongside: false }
      : await slots.run(command, isSecond, () => runShell(run, workDir, dir, command));
    const failingTests = result.passed ? [] : (await testsIn(result.logDir)).failing().slice(0, MOST_NAMES);
    return { ...result, command, hidden, own, failingTests, excerpt: hidden ? '' : result.excerpt };
  }
  const first = await attempt(logDir, false);
  if (first.passed || first.halted || options.oneTry || !(await (options.isBlamed?.(first) ?? true))) return first;
  const second = await attempt(`${logDir}-again`, true);
  if (!second.passed) return second;
  if (first.alongside && !second.alongside) slots.noteCollision();
  return { ...second, flake: { failingTests: first.failingTests, alongside: first.alongside } };
}

const pathOf = (run: Run, treeId: string, { command }: Check): string =>
  run.path('checks', `${shortHash(`${treeId} ${command}`, 32)}.json`);

/** For a tree that changed while it was being checked. */
export function forgetResults(run: Run, checks: Check[], { tree }: CheckOptions): void {
  for (const check of checks) if (tree) rmSync(pathOf(run, tree.id, check), { force: true });
}

async function resultOf(
  run: Run,
  workDir: WorkDir,
  logDir: string,
  check: Check,
  options: CheckOptions,
): Promise<CheckResult> {
  const { tree } = options;
  const path = tree && pathOf(run, tree.id, check);
  const known = path && readRecord(path, storedSchema);
  if (known && (known.result.passed || known.asker === tree.asker)) return { ...known.result, own: check.own };
  const result = await runCheck(run, workDir, logDir, check, options);
  if (path && !result.halted) writeRecord(path, { asker: tree.asker, result });
  return result;
}

/** Unless told to stop early it runs them all, so that one iteration can repair all that is wrong. */
export async function runChecks(
  run: Run,
  workDir: WorkDir,
  logDir: string,
  checks: Check[],
  options: CheckOptions = {},
): Promise<CheckResult[]> {
  const { stopEarly, isBlamed } = options;
  const results = new Map<Check, CheckResult>();
  for (const check of stopEarly ? checks.toSorted((a, b) => stopEarly(a) - stopEarly(b)) : checks) {
    const result = await resultOf(run, workDir, join(logDir, `check-${checks.indexOf(check) + 1}`), check, options);
    results.set(check, result);
    if (result.halted || (stopEarly && !result.passed && (await (isBlamed?.(result) ?? true)))) break;
  }
  return checks.flatMap((check) => results.get(check) ?? []);
}

export const wasHalted = (results: CheckResult[]): boolean => results.some(({ halted }) => halted);
