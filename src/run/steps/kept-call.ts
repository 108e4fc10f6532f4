// Takes up the work of a call that finished earlier, in place of a new call.
import { resolve } from 'node:path';
import { NO_SPEND } from '../../loop/spend.js';
import { changeFiles, editedAmong } from '../workspace/change-files.js';
import { hasGit, type WorkDir } from '../workspace/work-dir.js';
import { gitIn } from '../exec/command.js';
import { carryEdit } from '../plan/carry.js';
import { addEntry } from '../plan/progress.js';
import { writeTaskText } from '../plan/task-source.js';
import type { CallResult } from '../store/calls.js';
import type { Iteration, PreCallSnapshot } from '../store/iteration.js';
import { setKeptCall, type KeptCall } from '../store/kept-calls.js';
import type { PhaseContext } from '../store/phase-state.js';

/** Where the branch has since changed the same lines, the work needs an agent after all, who is told where it is. */
export async function takeUp(
  workDir: WorkDir,
  before: PreCallSnapshot,
  kept: KeptCall,
  loop: string,
): Promise<PreCallSnapshot> {
  const [first] = kept.patches;
  const agents = new Set(before.base.files.map(({ path }) => path));
  for (const { path, role } of before.base.users) if (role !== 'joined') agents.delete(path);
  const conflicts =
    hasGit(workDir) && first ? await editedAmong(workDir, first.from, first.to, { unmergeable: true }) : [];
  if (conflicts.every((path) => agents.has(path))) return { ...before, kept, guidance: [] };
  setKeptCall(loop, kept.title, null);
  const told = `\n## Earlier work\n\nAn earlier call did this task on an older commit. \`git show ${kept.ref}\` shows its work.\n`;
  return { ...before, spec: { ...before.spec, prompt: before.spec.prompt + told } };
}

/** Does to the folder what the call did. Doing it again changes nothing. */
export async function replay(
  { run, state }: PhaseContext,
  iteration: Iteration,
  workDir: WorkDir,
  { tasks, spec }: PreCallSnapshot,
  kept: KeptCall,
): Promise<CallResult> {
  const { taskFile: file, progressFile } = state;
  if (hasGit(workDir)) for (const { from, to } of kept.patches) await changeFiles(workDir, from, to);
  if (progressFile) addEntry(resolve(workDir.dir, progressFile), kept.progressNotes);
  if (file !== null) {
    const target = {
      file,
      current: tasks,
      key: iteration.assignment.task.key,
      tag: iteration.name,
      scratchDir: iteration.path('kept-plan'),
    };
    writeTaskText(workDir.dir, file, (await carryEdit(gitIn(run, workDir.dir), target, kept.planEdit)).tasks.text);
  }
  return {
    ...NO_SPEND,
    agent: spec.agent.name,
    outputAs: spec.agent.outputAs,
    model: null,
    finalText: kept.finalText,
    trouble: null,
    toolCalls: 0,
    denied: [],
    exitCode: 0,
    cut: null,
    durationMs: 0,
    started: true,
    files: { read: [], created: [], edited: [] },
  };
}
