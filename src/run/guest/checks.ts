// A run of the checks on a host.
import { join } from 'node:path';
import { putFiles, type CarriedFile } from '../pool/files.js';
import type { ChecksOrder } from '../pool/orders.js';
import type { Run } from '../store/run.js';
import { supplyFor } from '../verify/check-commit.js';
import type { CheckResult } from '../verify/check-result.js';
import type { ChecksOutcome } from '../verify/checks-on-pool.js';
import { checkDirOf, runChecksOnce } from '../verify/checks.js';
import type { Guest } from './guest.js';
import { carryArtifact, RedactedLog } from './outgoing.js';
import { mapTexts } from './translate.js';

/** A set-up that failed has its log elsewhere, so each log is sent as if it lay in `logDir`. */
async function filesOf(run: Run, result: CheckResult, logDir: string): Promise<CarriedFile[]> {
  const logs = ['stdout', 'stderr'].map((name) =>
    new RedactedLog(run, join(result.logDir, name)).carry(join(logDir, name)),
  );
  const artifacts = (result.artifacts ?? []).flatMap(({ path }) => (path ? carryArtifact(run, path) : []));
  return [...(await Promise.all(logs)), ...artifacts];
}

/** The order's paths are this host's, and lie in `leaseDir`. */
export async function checkAsGuest(guest: Guest, order: ChecksOrder, leaseDir: string): Promise<ChecksOutcome> {
  const { run, remote } = guest;
  const { commit, taskFile, progressFile, logDir } = order;
  const context = await guest.context({ taskFile, progressFile });
  await remote.fetch(commit, commit, true);
  putFiles(order.files, leaseDir);
  // A program of ours runs with this machine's Node.
  const checks = order.checks.map((check) => ({ ...check, argv: check.argv?.with(0, process.execPath) }));
  const ran = await runChecksOnce(context, {
    ...order,
    checks,
    supply: await supplyFor(context, { dependencies: null }),
  });
  const files = await Promise.all(ran.results.map((result, index) => filesOf(run, result, checkDirOf(logDir, index))));
  const results = ran.results.map((result, index) => {
    const { how, excerpt, failingTests } = result;
    return { ...result, ...mapTexts({ how, excerpt, failingTests }, run.redact), logDir: checkDirOf(logDir, index) };
  });
  return { ran: { ...ran, results }, files: files.flat() };
}
