// Turns what a person typed into the record of a run.
import { closest, distance } from 'fastest-levenshtein';
import { findRepository, type Repository } from '../../host/git/repository.js';
import { loopNameOf } from '../../host/home.js';
import { canonicalPath } from '../../host/paths.js';
import { PHASE_WORDS } from '../../loop/command-line.js';
import { RalphError, UsageError } from '../../loop/errors.js';
import type { Phase } from '../../loop/facts.js';
import { addSpend, NO_SPEND } from '../../loop/spend.js';
import { resolveSettings, type Flags } from '../../settings/resolve.js';
import type { Settings } from '../../settings/table.js';
import { splitIds } from '../phases/build/only.js';
import { withId } from '../plan/project-tasks.js';
import { planOf, tasksOf } from '../plan/tracking.js';
import { findTaskFile, findUsualTaskFile, readTaskText, type PlanSearch } from '../plan/task-source.js';
import { listSpecs } from '../plan/project-files.js';
import { hasOwnPrompt, listNamedPrompts } from '../agent/prompt-source.js';
import { Ledger } from '../store/ledger.js';
import { newRunId } from '../store/paths.js';
import { loadRun, startedRuns, type RunRecord } from '../store/run-record.js';
import { specsChangedSincePlan } from '../plan/planned.js';

export interface StartRequest {
  dir: string;
  /** What follows `start`: a phase or prompt name, then a scope or a number of iterations. */
  words: string[];
  flags: Flags;
  env: NodeJS.ProcessEnv;
  stdin?: string | null;
  resume?: boolean;
  /** What the last run spent counts against this one's caps, as with `resume`, but its iterations do not. */
  sharesBudget?: boolean;
  isRetry?: boolean;
  clear?: boolean;
  /** The names of the other commands, to suggest for a mistyped word. */
  commands?: string[];
  /** A schedule keeps the default that it was made under. */
  defaultPermission?: Settings['permission'];
}

export interface PlannedRun {
  record: RunRecord;
  repo: Repository | null;
}

const isWhole = (word: unknown): boolean => typeof word === 'string' && /^\d+$/.test(word);

/** Older tools take a bare number, and `-n NUMBER`, as the iteration count. */
function splitWords(words: string[], given: Flags): { name: string | undefined; scope: string; flags: Flags } {
  const flags = { ...given };
  if (isWhole(flags['task-file'])) [flags['max-iterations'], flags['task-file']] = [flags['task-file'], undefined];
  const rest = words.filter((word) => word !== '-');
  if (rest.length < words.length) flags['prompt-file'] = '-';
  if (rest.length <= 3 && isWhole(rest.at(-1))) flags['max-iterations'] = rest.pop();
  return { name: rest[0], scope: rest.slice(1).join(' '), flags };
}

function hasPlan(search: PlanSearch): boolean {
  const file = findUsualTaskFile(search);
  const text = readTaskText(search.dir, file);
  return text !== null && planOf(file, text).reading !== 'empty';
}

function phasesFor(
  name: string | undefined,
  { stdin, clear, commands = [] }: StartRequest,
  search: PlanSearch,
): Phase[] {
  const { dir, settings, env } = search;
  if (clear && name === 'all') return ['specs', 'plan', 'build'];
  if (clear && name !== 'specs')
    throw new UsageError('--clear starts the interview over, so it goes with `start specs` or `start all`.');
  if (name === 'specs' || name === 'plan') return [name];
  if (name === 'all' || name === 'plan-build') {
    const planned = hasPlan(search);
    if (name === 'plan-build') return !planned || specsChangedSincePlan(dir, settings) ? ['plan', 'build'] : ['build'];
    if (planned) return ['build'];
    return listSpecs(dir, settings).length > 0 ? ['plan', 'build'] : ['specs', 'plan', 'build'];
  }
  const inline = Boolean(settings.prompt) || typeof stdin === 'string';
  const given = inline || Boolean(settings['prompt-file']);
  if (name === undefined || name === 'build') {
    if (name === undefined && inline && !settings['task-file']) return ['prompt'];
    const own = given || hasOwnPrompt(dir, 'build', settings, env);
    return own && !findUsualTaskFile(search) ? ['prompt'] : ['build'];
  }
  if (given || (/^[\p{L}\p{N}_][\p{L}\p{N}_.-]*$/u.test(name) && hasOwnPrompt(dir, name, settings, env)))
    return ['prompt'];
  const known = [...PHASE_WORDS, ...listNamedPrompts(dir, settings, env), ...commands].filter((each) => each !== name);
  throw new UsageError(`There is no phase or prompt called "${name}"; ${hintFor(name, known)}`);
}

/** A mistyped command ends up here too, since `start` may be left out. */
function hintFor(name: string, known: string[]): string {
  if (/\s/.test(name)) return 'pass a prompt with --prompt, or an idea to `start all`.';
  // Of two that are as near, the one of the same length is the likelier: two letters were swapped.
  const gap = (word: string): number => Math.abs(word.length - name.length);
  const nearest = closest(
    name,
    known.toSorted((a, b) => gap(a) - gap(b)),
  );
  return distance(name, nearest) <= 2 ? `did you mean "${nearest}"?` : '`ralph-client --help` lists the commands.';
}

const stemOf = (id: string): string | undefined => /^(\D+)\d[\d.]*$/.exec(id)?.[1]?.toLowerCase();

/** Whether a scope names tasks. A word of the form of the plan's ids counts, so that a mistyped id is an error. */
function namesTasks(scope: string, search: PlanSearch): boolean {
  const words = splitIds([scope]);
  if (words.length === 0) return false;
  const file = findTaskFile(search);
  const tasks = tasksOf(file, readTaskText(search.dir, file));
  const stems = new Set(['t', ...tasks.flatMap(({ id, hasOwnId }) => (hasOwnId && stemOf(id)) || [])]);
  return tasks.length > 0 && words.every((word) => withId(tasks, word) ?? stems.has(stemOf(word) ?? ''));
}

export function carriedFrom(loop: string): RunRecord['carried'] {
  const last = startedRuns(loop).at(-1);
  if (!last) throw new RalphError('There is no earlier run here to resume. Leave out --resume.');
  const [{ carried }, used] = [loadRun(last), Ledger.of(loop).usedBy(last.run)];
  return { iterations: carried.iterations + used.iterations, spend: addSpend(carried.spend, used.spend) };
}

/** Whether the request's prompt is to be read from stdin. */
export const wantsStdin = ({ words, flags }: StartRequest): boolean =>
  words.includes('-') || flags['prompt-file'] === '-';

export async function planRun(request: StartRequest): Promise<PlannedRun> {
  const { env, stdin = null } = request;
  const dir = canonicalPath(request.dir);
  const { name, scope, flags } = splitWords(request.words, request.flags);
  const resolved = resolveSettings(dir, flags, env);
  if (request.defaultPermission && resolved.sources.permission === 'default')
    resolved.settings.permission = request.defaultPermission;
  const repo = await findRepository(dir, env);
  const search = { dir, settings: resolved.settings, env, branch: repo?.branch ?? null };
  const phases = phasesFor(name, request, search);
  const isChoice = name === 'build' && phases[0] === 'build' && namesTasks(scope, search);
  if (isChoice) resolved.settings.only = [...resolved.settings.only, scope];
  const loop = loopNameOf(dir);
  const record: RunRecord = {
    loop,
    run: newRunId(loop),
    dir,
    env: { ...env },
    resolved,
    phases,
    stdin,
    scope: isChoice ? '' : scope,
    promptName: name === undefined || name === 'all' || name === 'plan-build' ? 'build' : name,
    approvePlan: name === 'all' && phases.includes('plan') && !resolved.settings.yes,
    clearInterview: request.clear ?? false,
    isRetry: request.isRetry,
    startedAtMs: Date.now(),
    carried: request.resume
      ? carriedFrom(loop)
      : { iterations: 0, spend: request.sharesBudget ? carriedFrom(loop).spend : NO_SPEND },
  };
  return { record, repo };
}
