// Actions, and the commit statuses of other services.

export interface CheckRun {
  id: number;
  /** The workflow's run, which keeps its id when it is run again. */
  run: number;
  commit: string;
  name: string;
  status: 'QUEUED' | 'IN_PROGRESS' | 'COMPLETED';
  conclusion: string | null;
  log: string;
}

export class Checks {
  /** The log of a commit's failing `test` job, or null where it passes. With no function, no workflow starts. */
  ci: ((commit: string, reruns: number) => string | null) | null = () => null;
  /** The names that the base branch's rules require. */
  required: string[] = [];
  readonly runs: CheckRun[] = [];
  readonly statuses: { commit: string; context: string; state: string; description: string }[] = [];

  add(commit: string, fields: Partial<CheckRun>): CheckRun {
    const id = 100 + this.runs.length;
    this.runs.push({ id, run: id, commit, name: 'test', status: 'COMPLETED', conclusion: null, log: '', ...fields });
    return this.runs.at(-1)!;
  }

  rerun(run: number): void {
    const { commit, name } = this.runs.find((each) => each.run === run)!;
    this.add(commit, { run, name, status: 'IN_PROGRESS' });
  }

  /** Runs that were replaced stay in the list. A job ends only after it has been seen unfinished. */
  lookAt(commit: string): CheckRun[] {
    if (this.ci && this.runsOf(commit).length === 0) this.add(commit, { status: 'QUEUED' });
    const seen = structuredClone(this.runsOf(commit));
    const last = this.runsOf(commit).at(-1);
    if (this.ci && last && last.status !== 'COMPLETED') {
      const log = this.ci(commit, seen.length - 1);
      Object.assign(last, { status: 'COMPLETED', conclusion: log === null ? 'SUCCESS' : 'FAILURE', log: log ?? '' });
    }
    return seen;
  }

  /** The newest result of each check, by its name. */
  resultsOf(commit: string): Map<string, string | null> {
    return new Map([
      ...this.runsOf(commit).map(({ name, conclusion }) => [name, conclusion] as const),
      ...this.statuses.filter((each) => each.commit === commit).map(({ context, state }) => [context, state] as const),
    ]);
  }

  /** As Actions stores it: with a byte order mark, a time on each line, and colours. */
  logOf(id: number): string {
    const lines = ['\x1b[36;1mnpm test\x1b[0m', ...this.runs.find((each) => each.id === id)!.log.split('\n')];
    return `\uFEFF${lines.map((line) => `2026-01-01T00:00:00.0000000Z ${line}\n`).join('')}`;
  }

  private runsOf(commit: string): CheckRun[] {
    return this.runs.filter((each) => each.commit === commit);
  }
}
