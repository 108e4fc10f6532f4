import { join } from 'node:path';
import { artifactsIn } from '../../agents/scratch-folders.js';
import { openTranscript } from '../../agents/transcript.js';
import type { CallReport, Transcript } from '../../agents/types.js';
import { requireDiskSpace } from '../../host/disk.js';
import { makePrivateDir } from '../../host/files.js';
import { isClaimed } from '../../host/process/call-folder.js';
import { supervise, type CommandEnd } from '../../host/process/supervise.js';
import { once, writeRecord } from '../../host/records.js';
import type { Assignment } from '../../loop/facts.js';
import { isForPool } from '../pool/pool.js';
import { ATTACH_FILE, callResultSchema, RESULT_FILE, type CallResult, type CallSpec } from '../store/calls.js';
import { Ledger } from '../store/ledger.js';
import type { PhaseContext } from '../store/phase-state.js';
import type { Run } from '../store/run.js';
import { hasGit, type WorkDir } from '../workspace/work-dir.js';
import { callOnPool } from './call-on-pool.js';
import { adapterOf } from './choice.js';
import { agentCommand, makeStateDirs, scratchOf } from './command.js';
import { callIdOf, enterCall } from './enter-call.js';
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

async function callHere(
  run: Run,
  workDir: WorkDir,
  assignment: Assignment,
  dir: string,
  spec: CallSpec,
): Promise<CallResult> {
  if (!isClaimed(dir)) requireDiskSpace([run.path(), workDir.dir]);
  makePrivateDir(artifactsIn(scratchOf(dir)));
  makeStateDirs(run, spec);
  const transcript = transcriptFor(run, workDir.dir, dir, spec);
  const live = new LiveCall(run, assignment.seq, () => transcript.spend());
  // After a crash between the ledger and the record, the call must not count a second time.
  if (Ledger.of(run.ref.loop).has(callIdOf(run, dir))) live.close();
  try {
    const usesTools = adapterOf(spec.agent.outputAs).reports !== 'nothing';
    const output = new CallOutput(dir, transcript, (events) => live.note(events, usesTools));
    const watchdog = new Watchdog(run, transcript, workDir, spec.share);
    const command = agentCommand(run, workDir, dir, spec);
    if (spec.interactive) writeRecord(join(dir, ATTACH_FILE), command);
    // A person at the terminal may think for as long as they like.
    const inspect = async (): ReturnType<Watchdog['look']> => watchdog.look((await output.read()) || spec.interactive);
    const end = await supervise(dir, spec.interactive ? null : command, inspect);
    const result = resultOf(spec, await output.finish(end.exitCode), end, isClaimed(dir));
    if (!result.started) return result;
    noteWindows(run, spec.agent, transcript.windows());
    live.close();
    return await enterCall(run, assignment, dir, spec, result);
  } finally {
    live.close();
  }
}

/** Makes the call whose folder is `dir`, here or on a host of the pool, or adopts it, and enters it in the ledger. */
export function callAgent(
  context: PhaseContext,
  folder: WorkDir,
  assignment: Assignment,
  dir: string,
  spec: CallSpec,
): Promise<CallResult> {
  const { run } = context;
  return once(join(dir, RESULT_FILE), callResultSchema, async () => {
    const goesToPool = isForPool(run, folder) && hasGit(folder) && !isClaimed(dir);
    const result = goesToPool ? await callOnPool({ context, folder, assignment, dir, spec }) : null;
    return result ?? callHere(run, folder, assignment, dir, spec);
  });
}

function resultOf(spec: CallSpec, report: CallReport, end: CommandEnd, started: boolean): CallResult {
  const result = { ...report, ...end, agent: spec.agent.name, outputAs: spec.agent.outputAs, started };
  if (spec.interactive)
    return { ...result, costBasis: 'unknown', trouble: end.exitCode === 127 ? report.trouble : null };
  // An agent that we ended, or that was killed, has not failed by itself.
  return end.cut && end.cut !== 'fatal' && report.trouble?.kind === 'error' ? { ...result, trouble: null } : result;
}
