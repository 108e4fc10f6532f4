import type { Forge } from '../../forges/forge.js';
import type { Tracker } from '../../forges/tracker.js';
import { RalphError } from '../../loop/errors.js';
import type { Settings } from '../../settings/table.js';
import { forgeOf, trackerOf, type Target } from '../forge/target.js';
import { LocalTracker } from '../requests/local-tracker.js';
import { runOf, type Run } from '../store/run.js';
import { saveJob, type JobRun, type JobIssue, type JobRecord } from '../forge/job-record.js';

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

  get currentRun(): JobRun {
    if (!this.record.errand) throw new RalphError('This job has no run in hand.');
    return this.record.errand;
  }

  get issue(): JobIssue {
    if (!this.record.issue) throw new RalphError('This job has nothing to work on.');
    return this.record.issue;
  }

  get isRequest(): boolean {
    return this.record.issue?.isRequest === true;
  }

  get pullId(): string {
    if (this.record.pull === null) throw new RalphError('This job has no pull request.');
    return this.record.pull;
  }

  forge(): Promise<Forge> {
    return forgeOf(this.run, this.target);
  }

  tracker(): Promise<Tracker> {
    return this.isRequest
      ? Promise.resolve(new LocalTracker(this.record.request.loop))
      : trackerOf(this.run, this.target);
  }

  update(change: Partial<JobRecord>): void {
    this.record = saveJob({ ...this.record, ...change });
  }
}
