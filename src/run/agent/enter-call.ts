// Puts a call that has ended into the ledger.
import { createReadStream, createWriteStream, existsSync, mkdirSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { relativePath } from '../../host/paths.js';
import { readRecord } from '../../host/records.js';
import { isRefundable, type Assignment, type RunRef } from '../../loop/facts.js';
import { logFileOf } from '../plan/project-files.js';
import { callDirsOf, callResultSchema, RESULT_FILE, type CallResult, type CallSpec } from '../store/calls.js';
import { listIterations } from '../store/iterations.js';
import { Ledger, type LedgerRow } from '../store/ledger.js';
import { checkoutPath } from '../store/paths.js';
import type { Run } from '../store/run.js';

export const callIdOf = ({ ref }: { ref: RunRef }, dir: string): string =>
  relativePath(checkoutPath(ref.loop, 'runs'), dir);

/** Entering it again adds no second row. The row is written before anything is waited for. */
export async function enterCall(
  run: Run,
  { phase, seq, iteration, task }: Assignment,
  dir: string,
  { role }: CallSpec,
  result: CallResult,
): Promise<CallResult> {
  const { agent, model, host, exitCode, cut, durationMs, tokens, costUsd, costBasis } = result;
  const row: LedgerRow = {
    id: callIdOf(run, dir),
    time: new Date().toISOString(),
    run: run.ref.run,
    phase,
    role,
    seq,
    iteration,
    task: task.title,
    agent,
    model,
    host,
    exitCode,
    cut,
    durationMs,
    tokens,
    costUsd,
    costBasis,
    counted: role === 'work' && !isRefundable(result),
  };
  Ledger.of(run.ref.loop).add(row);
  await copyLogs(run, dir, row.id);
  return { ...result, row };
}

/** Enters again the calls of a run whose rows a power cut tore. */
export function repairLedger(ref: RunRef): void {
  const ledger = Ledger.of(ref.loop);
  for (const dir of listIterations(ref).flatMap((stored) => callDirsOf(stored.dir))) {
    if (ledger.has(callIdOf({ ref }, dir))) continue;
    const row = readRecord(join(dir, RESULT_FILE), callResultSchema)?.row;
    if (row) ledger.add(row);
  }
}

/** Keeps the raw output where the older tools' log settings ask for it. */
async function copyLogs(run: Run, dir: string, id: string): Promise<void> {
  const settings = run.settings();
  const logDir = settings['no-log'] ? undefined : settings['log-dir'];
  const ownFile = logDir && join(logDir, `${id.replace('/calls', '').replaceAll('/', '-')}.jsonl`);
  for (const [name, flags] of [
    [ownFile, 'w'],
    [logFileOf(settings), 'a'],
  ] as const) {
    if (!name || !existsSync(join(dir, 'stdout'))) continue;
    const path = resolve(run.record.dir, name);
    mkdirSync(dirname(path), { recursive: true });
    await pipeline(createReadStream(join(dir, 'stdout')), createWriteStream(path, { flags }));
  }
}
