import { createReadStream, createWriteStream, existsSync, mkdirSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { artifactsIn } from '../../agents/scratch-folders.js';
import { openTranscript } from '../../agents/transcript.js';
import type { CallReport, Transcript } from '../../agents/types.js';
import { requireDiskSpace } from '../../host/disk.js';
import { makePrivateDir } from '../../host/files.js';
import { relativePath } from '../../host/paths.js';
import { isClaimed } from '../../host/process/call-folder.js';
import { supervise, type CommandEnd } from '../../host/process/supervise.js';
import { once, readRecord, writeRecord } from '../../host/records.js';
import { isRefundable, type Assignment, type RunRef } from '../../loop/facts.js';
import type { WorkDir } from '../workspace/work-dir.js';
import { logFileOf } from '../plan/project-files.js';
import {
  ATTACH_FILE,
  callDirsOf,
  callResultSchema,
  RESULT_FILE,
  type CallResult,
  type CallSpec,
} from '../store/calls.js';
import { listIterations } from '../store/iterations.js';
import { Ledger, type LedgerRow } from '../store/ledger.js';
import { checkoutPath } from '../store/paths.js';
import type { Run } from '../store/run.js';
import { adapterOf } from './choice.js';
import { agentCommand, makeStateDirs, scratchOf } from './command.js';
import { LiveCall } from './live.js';
import { CallOutput } from './output.js';
import { noteWindows } from './reserve.js';
import { Watchdog } from './watchdog.js';

function transcriptFor(run: Run, cwd: string, dir: string, spec: CallSpec): Transcript {
  return openTranscript(adapterOf(spec.agent.outputAs), {
    cwd,
    scratchDir: scratchOf(dir),
    env: run.env,
    prompt: spec.prompt,
    model: spec.agent.model,
    limitPatterns: run.settings()['limit-pattern'],
    now: Date.now,
  });
}

/** Makes the call whose folder is `dir`, or adopts it, and enters it in the ledger. */
export function callAgent(
  run: Run,
  workDir: WorkDir,
  assignment: Assignment,
  dir: string,
  spec: CallSpec,
): Promise<CallResult> {
  return once(join(dir, RESULT_FILE), callResultSchema, async () => {
    if (!isClaimed(dir)) requireDiskSpace([run.path(), workDir.dir]);
    makePrivateDir(artifactsIn(scratchOf(dir)));
    makeStateDirs(run, spec);
    const transcript = transcriptFor(run, workDir.dir, dir, spec);
    const ledger = Ledger.of(run.ref.loop);
    const id = relativePath(checkoutPath(run.ref.loop, 'runs'), dir);
    const live = new LiveCall(run, assignment.seq, () => transcript.spend());
    // After a crash between the ledger and the record, the call must not count a second time.
    if (ledger.has(id)) live.close();
    try {
      const usesTools = adapterOf(spec.agent.outputAs).reports !== 'nothing';
      const output = new CallOutput(dir, transcript, (events) => live.note(events, usesTools));
      const watchdog = new Watchdog(run, transcript, workDir);
      const command = agentCommand(run, workDir, dir, spec);
      if (spec.interactive) writeRecord(join(dir, ATTACH_FILE), command);
      // A person at the terminal may think for as long as they like.
      const inspect = async (): ReturnType<Watchdog['look']> =>
        watchdog.look((await output.read()) || spec.interactive);
      const end = await supervise(dir, spec.interactive ? null : command, inspect);
      const result = resultOf(spec, await output.finish(end.exitCode), end, isClaimed(dir));
      if (!result.started) return result;
      noteWindows(run, spec.agent, transcript.windows());

      const { agent, model, exitCode, cut, durationMs, tokens, costUsd, costBasis } = result;
      const { phase, seq, iteration, task } = assignment;
      const counted = spec.role === 'work' && !isRefundable(result);
      const row: LedgerRow = {
        id,
        time: new Date().toISOString(),
        run: run.ref.run,
        phase,
        role: spec.role,
        seq,
        iteration,
        task: task.title,
        agent,
        model,
        exitCode,
        cut,
        durationMs,
        tokens,
        costUsd,
        costBasis,
        counted,
      };
      ledger.add(row);
      live.close();
      await copyLogs(run, dir, id);
      return { ...result, row };
    } finally {
      live.close();
    }
  });
}

/** Enters again the calls of a run whose rows a power cut tore. */
export function mendLedger(ref: RunRef): void {
  const ledger = Ledger.of(ref.loop);
  for (const dir of listIterations(ref).flatMap((stored) => callDirsOf(stored.dir))) {
    if (ledger.has(relativePath(checkoutPath(ref.loop, 'runs'), dir))) continue;
    const row = readRecord(join(dir, RESULT_FILE), callResultSchema)?.row;
    if (row) ledger.add(row);
  }
}

function resultOf(spec: CallSpec, report: CallReport, end: CommandEnd, started: boolean): CallResult {
  const result = { ...report, ...end, agent: spec.agent.name, outputAs: spec.agent.outputAs, started };
  if (spec.interactive)
    return { ...result, costBasis: 'unknown', trouble: end.exitCode === 127 ? report.trouble : null };
  // An agent that we ended, or that was killed, has not failed by itself.
  return end.cut && end.cut !== 'fatal' && report.trouble?.kind === 'error' ? { ...result, trouble: null } : result;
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
