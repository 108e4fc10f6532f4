// When a commit fails its checks, finds the uncommitted files that would make it pass.
import { basename, join } from 'node:path';
import * as z from 'zod/mini';
import { pathsOf } from '../../host/git/trees.js';
import { shortHash } from '../../host/home.js';
import { isWithin } from '../../host/paths.js';
import { once } from '../../host/records.js';
import { listSome } from '../../loop/format.js';
import { shellWord } from '../../loop/shell-words.js';
import type { CandidateRecord } from '../store/candidates.js';
import type { PhaseContext } from '../store/phase-state.js';
import { copiedFiles } from '../workspace/copied-files.js';
import { listLocalFiles, localFileSchema, type LocalFile } from '../workspace/local-files.js';
import type { WorkDir } from '../workspace/work-dir.js';
import { withBuilds } from './check-kinds.js';
import type { CheckResult } from './check-result.js';
import { runChecks, type CheckRequest } from './checks.js';
import type { Objection } from './objection.js';

/** Each trial is a run of the failing checks. */
const MOST_TRIALS = 8;

interface Search extends Pick<CheckRequest, 'commit' | 'checks' | 'logDir' | 'supply'> {
  failures: CheckResult[];
  /** The folder to look in, and the files in which the commit has all that this folder has. */
  folder: WorkDir;
  work: Pick<CandidateRecord, 'paths' | 'shared'>;
}

/** Few files with which the failing checks pass. Empty if files make no difference. */
export function findMissingFiles(context: PhaseContext, search: Search): Promise<LocalFile[]> {
  const { failures, folder, logDir } = search;
  return once(join(logDir, 'missing.json'), z.array(localFileSchema), async () => {
    const said = failures.map(({ excerpt }) => excerpt).join('\n');
    const isNamed = ({ path }: LocalFile): boolean => said.includes(basename(path).replace(/(.)\.\w+$/, '$1'));
    const given = (await copiedFiles(context)).paths;
    const suspects = (await listLocalFiles(folder, search.work)).filter(
      (file) => (file.kind !== 'built' || isNamed(file)) && !given.some((place) => isWithin(file.path, place)),
    );
    const failing = search.checks.filter((check) => failures.some(({ command }) => command === check.command));
    let trials = 0;
    async function passesWith(files: LocalFile[]): Promise<boolean> {
      if (files.length === 0 || ++trials > MOST_TRIALS) return false;
      const paths = pathsOf(files);
      const { results } = await runChecks(context, {
        ...search,
        checks: withBuilds(search.checks, failing),
        logDir: join(logDir, `with-${shortHash(paths.join('\0'))}`),
        purpose: 'old-code',
        extra: { root: folder.root, paths },
        matters: () => false,
      });
      return failing.every((check) => results.some(({ command, passed }) => passed && command === check.command));
    }

    if (!(await passesWith(suspects))) return [];
    const named = suspects.filter(isNamed);
    let needed = named.length < suspects.length && (await passesWith(named)) ? named : suspects;
    while (needed.length > 1) {
      const halves = [needed.slice(0, needed.length / 2), needed.slice(needed.length / 2)] as const;
      const half = (await passesWith(halves[0])) ? halves[0] : (await passesWith(halves[1])) ? halves[1] : null;
      if (!half) break;
      needed = half;
    }
    return needed;
  });
}

/** How the user gets such files into a worktree. */
export function remedyFor(files: LocalFile[]): string {
  const ofKind = (isWanted: boolean): string[] =>
    pathsOf(files.filter(({ kind }) => (kind === 'uncommitted') === isWanted));
  const copies = ofKind(false).map((path) => `--copy ${shellWord(path)}`);
  const steps = [
    ofKind(true).length > 0 && `commit ${listSome(ofKind(true))}`,
    copies.length > 0 && `add ${listSome(copies, 5, ' ')}`,
  ];
  return steps.filter(Boolean).join(' and ');
}

/** An agent can do without a file of its own making. One of the user's, only they can provide. */
export function withMissingFiles(objection: Objection, files: LocalFile[]): Objection {
  const names = listSome(files.map(({ path, isTracked }) => (isTracked ? `the uncommitted edits in ${path}` : path)));
  const users = files.filter(({ kind }) => kind === 'uncommitted' || kind === 'ignored');
  const summary = `It passes only with ${names}, which a fresh clone lacks.`;
  const advice = `${summary} The checks run on what would be committed, so the work must not need that.`;
  return {
    summary: users.length > 0 ? `${summary} To let it land as it is, ${remedyFor(users)}, and retry.` : summary,
    feedback: `${advice}\n\n${objection.feedback}`,
    cause: objection.cause,
    needsPerson: users.length > 0,
  };
}
