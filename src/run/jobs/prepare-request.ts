// Checks what `add` was given. Nothing is written here, so a request that is refused leaves nothing behind.
import { posix } from 'node:path';
import { withoutBom } from '../../host/files.js';
import { Git } from '../../host/git/git.js';
import { pushRemote } from '../../host/git/repository.js';
import { readStatus } from '../../host/git/status.js';
import { relativePath } from '../../host/paths.js';
import { RalphError, UsageError } from '../../loop/errors.js';
import { listSome } from '../../loop/format.js';
import { MOST_REQUEST_CHARS } from '../../loop/request.js';
import { remoteGit } from '../forge/remote.js';
import { checkTarget, type Target } from '../forge/target.js';
import { readGivenPlan, type GivenPlan } from '../requests/given-plan.js';
import type { Draft } from '../requests/keep-request.js';
import { listRequests } from '../requests/request-record.js';
import type { PlannedRun } from '../start/request.js';
import { nextTickMs, parseTiming } from '../start/timing.js';
import { runOf, type Run } from '../store/run.js';
import { isInput } from '../workspace/roles.js';
import { preflightForJob } from './prepare.js';

export interface Wanted {
  text?: string;
  file?: string;
  after?: string;
  at?: string;
  atOnce?: number;
}

export interface Prepared {
  draft: Draft;
  /** What a person should know as it is added. */
  intro: string[];
}

const TITLE_CHARS = 100;

function textOf({ text: given = '', file }: Wanted): string {
  if (given.length > MOST_REQUEST_CHARS)
    throw new UsageError(
      `The request is longer than the limit of ${MOST_REQUEST_CHARS} characters. Write it as a plan, and add that with --file.`,
    );
  const text = withoutBom(given).replace(/\r\n?/g, '\n').trim();
  if (text.includes('\0')) throw new UsageError('The request is not UTF-8 text (it may be UTF-16). Save it as UTF-8.');
  if (!file && !/[\p{L}\p{N}]/u.test(text))
    throw new UsageError('The request is empty. Say what is to be done, or name a plan with --file.');
  return text;
}

function titleOf(run: Run, text: string, plan: GivenPlan | null): string {
  const first = text.split('\n').find((line) => /[\p{L}\p{N}]/u.test(line));
  return run.safe(first?.replace(/^\s*(#+|[-*]( \[.\])?)\s+/, '') ?? `Plan ${plan?.shown}`, TITLE_CHARS);
}

function requireEarlier(loop: string, name: string): void {
  const open = listRequests(loop).filter(({ closed }) => closed !== 'dropped');
  if (open.some((each) => each.name === name)) return;
  const names = open.map((each) => each.name).reverse();
  const known = names.length > 0 ? ` It can build on ${listSome(names)}.` : '';
  throw new UsageError(`--after: this project has no request "${name}", or it was dropped.${known}`);
}

async function targetFor(run: Run, root: string, base: string | null): Promise<Target | null> {
  if (!run.settings().pr) return null;
  const remote = await pushRemote(root);
  if (!remote) throw new RalphError('There is no git remote to push to. Add one with `git remote add origin URL`.');
  return checkTarget(run, remote, base);
}

/** The uncommitted files that the agent would look for: specs, and whatever the request names. */
async function describeUnseen(run: Run, git: Git, said: string, plan: GivenPlan | null): Promise<string[]> {
  const prefix = relativePath(git.root, run.record.dir);
  const paths = (await readStatus(git)).files.flatMap((file) => {
    const path = posix.relative(prefix, file.path);
    return (isInput(run.settings(), prefix, file) || said.includes(path)) && path !== plan?.file ? path : [];
  });
  return paths.length > 0
    ? [`It starts from a commit, so it will not see what is uncommitted in ${listSome(paths)}.`]
    : [];
}

async function listBranches(run: Run, git: Git, target: Target | null): Promise<string[]> {
  const local = await git.run(['for-each-ref', '--format=%(refname)', 'refs/heads']);
  const remote = target ? await remoteGit(run).run(['ls-remote', '--heads', target.remote]) : '';
  return `${local}\n${remote}`.match(/(?<=refs\/heads\/)\S+/g) ?? [];
}

export async function prepareRequest(planned: PlannedRun, wanted: Wanted): Promise<Prepared> {
  const { record, repo } = planned;
  const { loop, dir } = record;
  const [text, run, after] = [textOf(wanted), runOf(record), wanted.after ?? null];
  const startsAtMs = wanted.at === undefined ? 0 : nextTickMs(parseTiming({ at: wanted.at }), Date.now());
  if (after !== null) requireEarlier(loop, after);
  if (!repo) throw new RalphError('A request gets a branch of its own, which needs git. Run `git init` first.');
  const git = new Git(repo.root, run.env);
  const commit = await git.resolve('HEAD');
  if (!commit) throw new RalphError('A request starts from a commit, and this repository has none yet.');
  const plan = wanted.file ? await readGivenPlan(record, new Git(dir, run.env), wanted.file) : null;
  const checked = await preflightForJob(planned);
  const target = await targetFor(run, repo.root, repo.branch);
  const draft = {
    text,
    title: titleOf(run, text, plan),
    plan,
    asked: record,
    base: { branch: repo.branch, commit },
    target,
    after,
    startsAtMs,
    atOnce: wanted.atOnce,
    branches: await listBranches(run, git, target),
  };
  const intro = [
    ...checked,
    ...(target ? [`Its pull request goes to ${target.base} of ${target.url}`] : []),
    ...(await describeUnseen(run, git, `${text}\n${plan?.text ?? ''}`, plan)),
  ];
  return { draft, intro };
}
