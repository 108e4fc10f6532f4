// Collects what needs a person in every project on this machine. It reads files, and needs no server.
import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { Git } from '../../host/git/git.js';
import { commandLine } from '../../loop/command-line.js';
import { listSome } from '../../loop/format.js';
import { shellWord } from '../../loop/shell-words.js';
import { currentSetAside, readProjectTasks, type KnownTask, type ProjectTasks } from '../plan/project-tasks.js';
import type { Attempt } from '../plan/run-history.js';
import { savedWorkRef, landedAttempts } from '../plan/task-history.js';
import { readRequest } from '../requests/request-record.js';
import { listDismissed } from '../store/decisions.js';
import { dayOf, monthOf } from '../store/ledger.js';
import { listLoops, shortestNameOf } from '../store/paths.js';
import { readCheckout } from '../store/run-record.js';
import { listSchedules } from '../store/schedules.js';
import type { WaitingBranch } from '../workspace/waiting-branches.js';
import { idOf, sortItems, type Found, type InboxItem } from './inbox-item.js';
import { jobFlagItems, jobItems } from './inbox-jobs.js';
import { requestItems } from './inbox-requests.js';
import { describePile, waitingBranchesIn } from './old-runs.js';
import { savedCommitOf, lastRunVersion, scheduleVersion, taskVersion } from './versions.js';

/** Work that landed is offered for a look for so long, which covers a weekend. */
const LANDED_MS = 72 * 3600_000;

const NO_DETAILS = {
  task: null,
  failingTests: [],
  hookOutput: null,
  closingMessage: '',
  evidence: null,
  shown: [],
  artifacts: [],
  commits: [],
  ref: null,
  replies: [],
  replaces: null,
  schedule: null,
  branch: null,
  request: null,
  run: null,
  url: null,
  commit: null,
  version: null,
  alternatives: [],
};

interface Project extends ProjectTasks {
  dir: string;
  /** The shortest name that `--loop` takes. */
  name: string;
  branches: WaitingBranch[];
}

const taskOf = ({ id, name, task }: KnownTask): InboxItem['task'] => ({
  id,
  title: name.title,
  hasOwnId: task?.hasOwnId ?? name.id === id,
});

/** `clean` takes the files with their run. */
const seenIn = (attempt?: Attempt): Pick<InboxItem, 'shown' | 'artifacts'> => ({
  shown: attempt?.shown ?? [],
  artifacts: attempt?.artifacts.filter(({ path }) => path && existsSync(path)) ?? [],
});

function setAsideItems(project: Project, known: KnownTask): Found[] {
  const setAside = currentSetAside(known, project);
  if (!setAside) return [];
  const last = known.attempts.findLast(({ run, seq }) => run === setAside.run && seq <= setAside.seq);
  const ref = savedWorkRef(known);
  const answer = commandLine('answer', '--loop', project.name, '--task', known.id, 'TEXT');
  const retry = commandLine('retry', known.id, '--loop', project.name);
  const fromSaved = ref ? [`${retry} --from-rejected`] : [];
  const common = {
    key: `held ${setAside.run} ${setAside.seq}`,
    atMs: last?.endedAtMs ?? setAside.promptedAtMs,
    task: taskOf(known),
    ref,
    ...seenIn(last),
  };
  if (setAside.isHeldByStrict) {
    const commands = { command: `${retry} --accept`, alternatives: [answer] };
    return [{ ...common, kind: 'held', text: setAside.question ?? setAside.why, ...commands }];
  }
  if (setAside.question)
    return [
      { ...common, kind: 'question', text: setAside.question, command: answer, alternatives: [...fromSaved, retry] },
    ];
  const { failingTests = [], hookOutput = null, closingMessage = '' } = last ?? {};
  const details = { failingTests, hookOutput, closingMessage, alternatives: [...fromSaved, answer] };
  return [{ ...common, ...details, kind: 'set-aside', text: setAside.why, command: retry }];
}

function landedItems({ loop, name }: Project, known: KnownTask): Found[] {
  const landed = landedAttempts(known);
  const last = landed.at(-1);
  if (!last) return [];
  const commits = landed.flatMap(({ commit }) => commit ?? []);
  const undo = commits.length > 0 ? [commandLine('undo', known.id, '--loop', name)] : [];
  const flagged = landed.flatMap((attempt): Found[] => {
    const { run, seq, endedAtMs, flags, commit, evidence } = attempt;
    if (flags.length === 0) return [];
    const key = `flag ${run} ${seq}`;
    const command = commandLine('inbox', '--dismiss', idOf(loop, key));
    const work = {
      task: taskOf(known),
      commits: commit ? [commit] : [],
      evidence,
      alternatives: undo,
      ...seenIn(attempt),
    };
    return [{ key, kind: 'flag', atMs: endedAtMs, text: flags.join('\n'), command, ...work }];
  });
  const [command] = undo;
  if (flagged.length > 0 || !command || last.verdict !== 'done' || Date.now() - last.endedAtMs > LANDED_MS)
    return flagged;
  const { run, seq, endedAtMs, summary, evidence } = last;
  const work = { task: taskOf(known), commits, evidence, ...seenIn(last) };
  return [{ key: `landed ${run} ${seq}`, kind: 'landed', atMs: endedAtMs, text: summary, command, ...work }];
}

async function taskItems(project: Project, known: KnownTask): Promise<Found[]> {
  const found = [...setAsideItems(project, known), ...landedItems(project, known)];
  if (found.length === 0) return [];
  const kept = await savedCommitOf(new Git(project.dir, process.env), project.loop, known);
  return found.map((each) => ({ ...each, commit: each.commits?.at(-1) ?? kept, version: taskVersion(known, kept) }));
}

/** A later run takes the place of one that failed. */
function runItems({ loop, runs, name, branches }: Project): Found[] {
  const { run, ending, endedAtMs, endedOverTasks } = runs.at(-1) ?? {};
  if (!ending || !['failed', 'stuck', 'needs-human'].includes(ending.outcome)) return [];
  if (endedOverTasks && (branches.length > 0 || runs.some(({ deadEnds }) => deadEnds.length > 0))) return [];
  const text = `The run ended ${ending.outcome}: ${ending.reason}`;
  const commands = { command: commandLine('retry', '--loop', name), alternatives: [commandLine('report', name)] };
  return [
    { key: `run ${run}`, kind: 'run', atMs: endedAtMs ?? 0, text, run, version: lastRunVersion(loop), ...commands },
  ];
}

/** One with a pull request waits there, and one that a loop still builds on is not ready. */
function branchItems({ branches, tasks, runs, name }: Project): Found[] {
  return branches.flatMap(({ branch, tip, run }): Found[] => {
    const own = runs.filter((each) => each.branch === branch);
    if (!run.ending || own.findLast(({ attempts }) => attempts.some(({ commit }) => commit))?.hasPullRequest) return [];
    const isBuiltThere = (known: KnownTask): boolean => {
      const last = landedAttempts(known).at(-1);
      return !known.task?.done && last?.verdict === 'done' && own.some((each) => each.run === last.run);
    };
    const done = tasks.filter(isBuiltThere).map(({ id, name: { title } }) => `${id} ${title}`);
    const text = `${branch} has work that your branch lacks${done.length > 0 ? `: ${listSome(done, 10, '; ')}` : ''}.`;
    const command = commandLine('land', branch, '--loop', name);
    return [
      {
        key: `branch ${branch} ${tip}`,
        kind: 'branch',
        atMs: run.endedAtMs ?? 0,
        text,
        branch,
        commit: tip,
        version: tip,
        command,
      },
    ];
  });
}

function pileItems(project: Project): Found[] {
  const text = describePile(project, project.branches);
  if (!text) return [];
  const command = `cd ${shellWord(project.dir)} && ${commandLine('clean')}`;
  // Once dismissed, it comes back in the next month.
  const key = `old runs ${monthOf(dayOf(new Date()))}`;
  return [{ key, kind: 'old-runs', atMs: project.runs.at(-1)?.endedAtMs ?? Date.now(), text, command }];
}

function scheduleItems({ loop, dir, runs }: Project): Found[] {
  return listSchedules(loop).flatMap((schedule): Found[] => {
    const { name, last } = schedule;
    // The first release said so in its note alone.
    if (!last || !(last.failed ?? last.note?.startsWith('Could not start.'))) return [];
    const command = existsSync(dir)
      ? `cd ${shellWord(dir)} && ${commandLine('schedule', 'trigger', name)}`
      : commandLine('schedule', 'delete', name);
    const key = `schedule ${name} ${last.note} ${runs.at(-1)?.run}`;
    return [
      {
        key,
        kind: 'schedule',
        atMs: last.atMs,
        text: `The schedule ${name}: ${last.note}`,
        schedule: name,
        version: scheduleVersion(schedule),
        command,
      },
    ];
  });
}

/** A loop that stands still for an interview's answer or for an approval. */
async function waitingItems({ loop, name, runs }: Project): Promise<Found[]> {
  const wait = runs.some(({ ending }) => !ending) && (await import('./waiting.js')).waitOf(loop);
  if (!wait) return [];
  const { run, startedAtMs } = wait.context.run.record;
  const [approve, answer] = [commandLine('approve', name), commandLine('answer', '--loop', name, 'TEXT')];
  const text = [wait.question, wait.approval && `To approve: ${wait.approval}`].filter(Boolean).join('\n');
  const commands = {
    command: wait.approval ? approve : answer,
    alternatives: wait.approval && wait.question ? [answer] : [],
  };
  const replies = [...(wait.question ? ['answer' as const] : []), ...(wait.approval ? ['approve' as const] : [])];
  return [
    {
      key: `waiting ${run} ${text}`,
      kind: 'waiting',
      atMs: startedAtMs,
      text,
      replies,
      replaces: wait.gate?.replaces ?? null,
      run,
      version: wait.version,
      ...commands,
    },
  ];
}

async function workItems(project: Project): Promise<Found[]> {
  const { loop, dir, tasks, name, runs } = project;
  const request = readRequest(loop);
  if (request)
    return [...(await requestItems(request, name, runs)), ...(request.target ? jobFlagItems(loop, runs) : [])];
  return [
    ...(await Promise.all(tasks.map((known) => taskItems(project, known)))).flat(),
    ...branchItems(project),
    ...pileItems(project),
    ...jobFlagItems(loop, project.runs),
    ...(jobItems(loop, dir, project.runs) ?? runItems(project)),
    ...(await waitingItems(project)),
  ];
}

async function itemsOf(project: Project): Promise<InboxItem[]> {
  const { loop, dir } = project;
  const ofWork = existsSync(dir) ? await workItems(project) : [];
  const dismissed = new Set(listDismissed(loop));
  return [...ofWork, ...scheduleItems(project)]
    .map(({ key, atMs, ...found }) => ({
      id: idOf(loop, key),
      workflowId: loop,
      project: basename(dir),
      dir,
      at: new Date(atMs).toISOString(),
      ...NO_DETAILS,
      ...found,
    }))
    .filter(({ id }) => !dismissed.has(id));
}

/** On another machine a project's short name may be another project's, so its commands take `wholeNames`. */
export async function collectInbox(loops = listLoops(), { wholeNames = false } = {}): Promise<InboxItem[]> {
  const all = listLoops();
  async function itemsIn(loop: string): Promise<InboxItem[]> {
    const dir = readCheckout(loop)?.dir;
    if (!dir) return [];
    const project = readProjectTasks(loop, dir);
    const branches = await waitingBranchesIn(dir, project, process.env);
    return itemsOf({ ...project, dir, name: wholeNames ? loop : shortestNameOf(loop, all), branches });
  }
  return sortItems((await Promise.all(loops.map(itemsIn))).flat());
}
