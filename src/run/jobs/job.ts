import { RalphError } from '../../loop/errors.js';
import type { Settings } from '../../settings/table.js';
import { GitHubIssues } from '../forge/github-issues.js';
import { GitHubPulls } from '../forge/github-pulls.js';
import { GitHub } from '../forge/github.js';
import { ghFor, type Target } from '../forge/target.js';
import type { Tracker } from '../forge/tracker.js';
import type { RunRecord } from '../store/run-record.js';
import { Run } from '../store/run.js';
import { saveJob, type JobRecord } from '../forge/job-record.js';

export const runOf = (record: RunRecord): Run => new Run(record, record.phases.at(-1) ?? 'build');

const githubFor = (run: Run, target: Target): GitHub => new GitHub(ghFor(run, target), target.url);
export const trackerFor = (run: Run, target: Target): Tracker => new GitHubIssues(githubFor(run, target));

/** A job's record, with the means to act on it. Every change is saved at once. */
export class Job {
  constructor(public record: JobRecord) {}

  /** The settings, the environment and the secrets of the request. */
  get run(): Run {
    return runOf(this.record.request);
  }

  get settings(): Settings {
    return this.run.settings();
  }

  get target(): Target {
    if (!this.record.target) throw new RalphError('This job does not know its repository. Start again.');
    return this.record.target;
  }

  get tracker(): Tracker {
    return trackerFor(this.run, this.target);
  }

  get pulls(): GitHubPulls {
    return new GitHubPulls(githubFor(this.run, this.target));
  }

  update(change: Partial<JobRecord>): void {
    this.record = saveJob({ ...this.record, ...change });
  }
}
