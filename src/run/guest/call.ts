// An agent call on a host: ready a lane as it is at home, make the call, and turn its work into a commit.
import { readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import * as z from 'zod/mini';
import { artifactsIn, scenariosIn } from '../../agents/scratch-folders.js';
import { makePrivateDir } from '../../host/files.js';
import { commitTree, buildTree, pathsOf, stage } from '../../host/git/trees.js';
import { isInFolder } from '../../host/paths.js';
import { endedAtMs, isClaimed } from '../../host/process/call-folder.js';
import { once } from '../../host/records.js';
import { callAgent } from '../agent/call.js';
import { adapterOf } from '../agent/choice.js';
import { scratchOf } from '../agent/command.js';
import { CANDIDATE_SUBJECT } from '../git/move-work.js';
import { resetWorktree } from '../git/worktrees.js';
import { carryFiles, filesSchema, managedPlacesIn } from '../pool/files.js';
import { replaceManaged } from '../pool/folder.js';
import type { CallOrder, CallOutcome } from '../pool/orders.js';
import { listArtifacts, withinLimit } from '../store/artifacts.js';
import { hostFindingsSchema, type CallResult } from '../store/calls.js';
import { maybeText } from '../store/fact-schemas.js';
import type { PhaseContext } from '../store/phase-state.js';
import type { Run } from '../store/run.js';
import { snapshotSchema, type Snapshot } from '../store/work.js';
import { capture } from '../workspace/capture.js';
import { findLane, openLane } from '../workspace/lanes.js';
import { forgetWork, leaveWork } from '../workspace/ownership.js';
import { readFolder } from '../workspace/read-folder.js';
import { secretsIn } from '../workspace/secrets.js';
import { takeSnapshot } from '../workspace/snapshot.js';
import { codeChanges } from '../workspace/take-out.js';
import type { GitWorkDir } from '../workspace/work-dir.js';
import { setUpForAgent } from '../workspace/workplace.js';
import type { Guest } from './guest.js';
import { carryArtifact, RedactedLog } from './outgoing.js';
import { mapTexts } from './translate.js';

const workSchema = z.object({ commit: maybeText, managed: filesSchema, findings: hostFindingsSchema });
type Work = z.infer<typeof workSchema>;

export interface GuestCall {
  guest: Guest;
  /** With this host's paths. */
  order: CallOrder;
  lane: number;
  stdout: RedactedLog;
  /** Whether the home still wants the call. Once this says yes, the home counts on its being made. */
  begin(): Promise<boolean>;
}

async function readyLane(context: PhaseContext, { guest, order, lane: number }: GuestCall): Promise<Snapshot> {
  const { head, commit, assignment, spec, files } = order;
  await guest.remote.fetch(commit, commit, true);
  const lane = await openLane(context, number, head);
  forgetWork(lane);
  if (commit !== head) {
    await lane.git.run(['read-tree', '--reset', '-u', commit]);
    const work = { paths: pathsOf(await codeChanges(lane, head, commit)), shared: [] };
    leaveWork(lane, { work, files: (await readFolder(lane)).files, commit }, assignment.task);
  }
  await setUpForAgent(context, lane);
  replaceManaged(context, lane, files);
  return takeSnapshot(lane, { label: spec.variables.GIT_REFLOG_ACTION });
}

/** A secret must not reach the remote. The home still rejects the work for it, and the next call starts from the rest. */
async function withoutSecrets(
  { git, root }: GitWorkDir,
  commit: string,
  head: string,
  paths: string[],
): Promise<string> {
  for (const path of paths) {
    const content = readFileSync(join(root, path), 'utf8');
    const secrets = await secretsIn(path, content);
    writeFileSync(
      join(root, path),
      secrets.reduce((text, secret) => text.replaceAll(secret, '***'), content),
    );
  }
  return commitTree(git, await buildTree(git, commit, (env) => stage(git, paths, env)), [head], CANDIDATE_SUBJECT);
}

async function takeWork(context: PhaseContext, lane: GitWorkDir, before: Snapshot, order: CallOrder): Promise<Work> {
  const { dir, head, assignment } = order;
  const call = { dir, name: `${assignment.phase}-${assignment.seq}`, endedAtMs: endedAtMs(dir) };
  const { candidate, newlyIgnored, notes } = await capture(lane, before, call);
  const { secrets, work } = candidate;
  const whole = work.paths.length > 0 ? candidate.commit : null;
  return {
    commit: whole && secrets.length > 0 ? await withoutSecrets(lane, whole, head, secrets) : whole,
    managed: carryFiles(managedPlacesIn(context, lane)),
    findings: { notes: notes.map(context.run.redact), newlyIgnored, secrets },
  };
}

/** The home does not know which folders outside the project this host's agent may write to. */
function withoutOwnFolders(run: Run, call: CallResult): CallResult['files'] {
  const allowed = [tmpdir(), ...adapterOf(call.agent).stateDirs(run.env)];
  const kept = (path: string): boolean => !isAbsolute(path) || !allowed.some((place) => isInFolder(path, place));
  return { ...call.files, created: call.files.created.filter(kept), edited: call.files.edited.filter(kept) };
}

/** Every part is on record, so a new worker continues the call. Null if the home no longer wants it. */
export async function callAsGuest(request: GuestCall): Promise<CallOutcome | null> {
  const { guest, order } = request;
  const { run } = guest;
  const { dir, taskFile, progressFile } = order;
  const context = await guest.context({ taskFile, progressFile });
  const before = await once(join(makePrivateDir(dir), 'folder.json'), snapshotSchema, () =>
    readyLane(context, request),
  );
  const lane = findLane(context, request.lane) ?? (await openLane(context, request.lane, order.head));
  const spec = { ...order.spec, agent: guest.ownAgent(order.spec.agent) };
  if (!isClaimed(dir) && !(await request.begin())) return null;
  if (spec.role === 'test') makePrivateDir(scenariosIn(scratchOf(dir)));
  // On a host it is the lane that tells one running call from another.
  const call = await callAgent(context, lane, { ...order.assignment, seq: request.lane }, dir, spec);
  const { commit, managed, findings } = await once(join(dir, 'work.json'), workSchema, () =>
    takeWork(context, lane, before, order),
  );
  await resetWorktree(lane, commit ?? 'HEAD');
  forgetWork(lane);

  const artifacts = withinLimit(listArtifacts(artifactsIn(scratchOf(dir)), 'builder'));
  const { finalText, trouble, denied } = call;
  return {
    call: {
      ...call,
      ...mapTexts({ finalText, denied, files: withoutOwnFolders(run, call) }, run.redact),
      trouble: trouble && { ...trouble, message: run.redact(trouble.message) },
      row: undefined,
      hostFindings: findings,
    },
    commit,
    managed,
    files: [
      await request.stdout.carry(),
      await new RedactedLog(run, join(dir, 'stderr')).carry(),
      ...artifacts.flatMap(({ path }) => (path ? carryArtifact(run, path) : [])),
      ...carryFiles([scenariosIn(scratchOf(dir))]),
    ],
  };
}
