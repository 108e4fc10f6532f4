import { createReadStream, createWriteStream, existsSync, mkdirSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { openTranscript } from '../../agents/transcript.js';
import type { CallReport, Transcript } from '../../agents/types.js';
import { makePrivateDir } from '../../host/files.js';
import { isClaimed } from '../../host/process/call-folder.js';
import { supervise, type CommandEnd } from '../../host/process/supervise.js';
import { once, writeRecord } from '../../host/records.js';
import { isRefundable, type Assignment } from '../../loop/facts.js';
import type { Tree } from '../place/tree.js';
import { logFileOf } from '../project.js';
import type { Run } from '../run.js';
import { ATTACH_FILE } from '../store/iterations.js';
import { Ledger } from '../store/ledger.js';
import { checkoutPath } from '../store/paths.js';
import { adapterOf } from './choice.js';
import { agentCommand, makeStateDirs, scratchOf, type CallSpec } from './command.js';
import { LiveCall } from './live.js';
import { CallOutput } from './output.js';
import { Watchdog } from './watchdog.js';

export interface CallResult extends CallReport, CommandEnd {
  agent: string;
  outputAs: string;
  /** False when a stop or a limit came before the agent was started. */
  started: boolean;
}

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
  tree: Tree,
  assignment: Assignment,
  dir: string,
  spec: CallSpec,
): Promise<CallResult> {
  return once(join(dir, 'result.json'), async () => {
    makePrivateDir(scratchOf(dir));
    makeStateDirs(run, spec);
    const transcript = transcriptFor(run, tree.dir, dir, spec);
    const ledger = Ledger.of(run.ref.loop);
    const id = relative(checkoutPath(run.ref.loop, 'runs'), dir);
    const live = new LiveCall(run, assignment.seq, () => transcript.spend());
    // After a crash between the ledger and the record, the call must not count a second time.
    if (ledger.has(id)) live.close();
    try {
      const usesTools = adapterOf(spec.agent.outputAs).reports !== 'nothing';
      const output = new CallOutput(dir, transcript, (events) => live.note(events, usesTools));
      const watchdog = new Watchdog(run, transcript, tree.workspace);
      const command = agentCommand(run, tree, dir, spec);
      if (spec.interactive) writeRecord(join(dir, ATTACH_FILE), command);
      // A person at the terminal may think for as long as they like.
      const inspect = async (): ReturnType<Watchdog['look']> =>
        watchdog.look((await output.read()) || spec.interactive);
      const end = await supervise(dir, spec.interactive ? null : command, inspect);
      const result = resultOf(spec, await output.finish(end.exitCode), end, isClaimed(dir));
      if (!result.started) return result;

      const { agent, model, exitCode, cut, durationMs, tokens, costUsd, costBasis } = result;
      const { phase, seq, iteration, task } = assignment;
      const counted = spec.role === 'work' && !isRefundable(result);
      ledger.add({
        ...{ id, time: new Date().toISOString(), run: run.ref.run, phase, role: spec.role, seq, iteration },
        ...{ task: task.title, agent, model, exitCode, cut, durationMs, tokens, costUsd, costBasis, counted },
      });
      live.close();
      await copyLogs(run, dir, id);
      return result;
    } finally {
      live.close();
    }
  });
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
