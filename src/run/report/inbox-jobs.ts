// What an issue or a followed pull request needs of a person. They answer on the forge or tracker, or start it again.
import { shellWord } from '../../loop/shell-words.js';
import { readJob, type JobRecord } from '../forge/job-record.js';
import type { RunSummary } from '../plan/run-history.js';
import { commandLine } from '../../loop/command-line.js';
import { idOf, type Found } from './inbox-item.js';
import { lastRunVersion } from './versions.js';

function questionItems({ issue, target, ending, lastRun }: JobRecord, atMs: number): Found[] {
  if (!issue?.question || !target || ending) return [];
  const command = issue.answerAt ?? `# Answer in a comment on the issue, at ${target.url}`;
  return [
    {
      key: `asked ${lastRun}`,
      kind: 'github',
      atMs,
      text: `Issue ${issue.number}: ${issue.question.text}`,
      url: issue.url ?? target.url,
      command,
    },
  ];
}

function endItems({ issue, pull, ending, request }: JobRecord, dir: string, atMs: number): Found[] {
  if (!ending || ending.outcome === 'complete' || ending.outcome === 'stopped') return [];
  const name = issue ? `Issue ${issue.number}` : `Pull request ${pull}`;
  const { merge, follow, tracker } = request.resolved.settings;
  const again = issue
    ? commandLine(
        'start',
        'build',
        '--issue',
        issue.number,
        ...(tracker ? ['--tracker', tracker] : []),
        ...(merge ? ['--merge'] : follow ? ['--follow'] : []),
      )
    : commandLine('retry');
  const text = `${name} ended ${ending.outcome}: ${ending.reason}`;
  const version = issue ? null : lastRunVersion(request.loop);
  return [
    { key: `job ${request.run}`, kind: 'github', atMs, text, version, command: `cd ${shellWord(dir)} && ${again}` },
  ];
}

/** The work is on a pull request, so a flag has no `undo`. */
export function jobFlagItems(loop: string, runs: RunSummary[]): Found[] {
  const attempts = runs.flatMap(({ isErrand, attempts }) => (isErrand ? attempts : []));
  return attempts.flatMap(({ task, run, seq, endedAtMs, flags, commit }): Found[] => {
    if (flags.length === 0 || !commit) return [];
    const key = `flag ${run} ${seq}`;
    const command = commandLine('inbox', '--dismiss', idOf(loop, key));
    return [{ key, kind: 'flag', atMs: endedAtMs, text: [task.title, ...flags].join('\n'), command }];
  });
}

/** Null unless the loop's last run belongs to a job that has an issue or a pull request. */
export function jobItems(loop: string, dir: string, runs: RunSummary[]): Found[] | null {
  const [job, last] = [readJob(loop), runs.at(-1)];
  if (!job || (!job.issue && job.pull === null)) return null;
  if (last && last.run !== job.lastRun && !last.isErrand) return null;
  const atMs = last?.endedAtMs ?? job.request.startedAtMs;
  return [...questionItems(job, atMs), ...endItems(job, dir, atMs)];
}
