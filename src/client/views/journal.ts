import { describeHealth } from '../../loop/pool.js';
import type { Snapshot } from '../../service/cluster/snapshot.js';
import { iterationLines, progressText, waitText, type Line } from './status-text.js';

/** Turns a series of snapshots into lines, each said once. */
export class Journal {
  private phase = '';
  private readonly said = new Set<string>();
  private readonly actionsSeen = new Map<string, number>();
  private situation: string | null = null;

  /** With `running`, it also tells what begins and what agents do, which a live view shows in place. */
  constructor(private readonly running: boolean) {}

  news({ status, live, outage }: Snapshot): Line[] {
    const lines: Line[] = [];
    const once = (key: string, ...more: Line[]): void => {
      if (!this.said.has(key)) lines.push(...more);
      this.said.add(key);
    };
    if (status.phase !== this.phase && status.startedAt) {
      if (status.child || this.phase) lines.push([`Phase: ${status.phase}`, 'bold']);
      this.phase = status.phase;
      this.said.clear();
      this.actionsSeen.clear();
    }
    // An issue or a pull request has a run for each of its tasks, and each run counts from 1.
    const keyOf = (seq: number): string => `${status.run} ${seq}`;
    for (const line of status.intro) once(line, [line, 'yellow']);
    for (const summary of status.recent) once(`end ${keyOf(summary.seq)}`, ...iterationLines(summary));
    for (const host of status.pool?.hosts ?? []) {
      const isNews = ['left-out', 'limited', 'silent'].includes(host.state);
      if (isNews) once(`${host.name} ${describeHealth(host)}`, [`${host.name} is ${describeHealth(host)}`, 'yellow']);
    }
    if (!this.running) return lines;

    for (const { seq, iteration, title, waitsFor } of status.current) {
      once(`begin ${keyOf(seq)}`, [`#${iteration} ${title} [${progressText(status)}]`, 'bold']);
      if (waitsFor) once(`wait ${keyOf(seq)} ${waitsFor}`, [`#${iteration}   waiting for ${waitsFor}`, 'dim']);
      const { actions = [], actionCount = 0 } = live.find((each) => each.seq === seq) ?? {};
      const fresh = actionCount - (this.actionsSeen.get(keyOf(seq)) ?? 0);
      if (fresh > 0) lines.push(...actions.slice(-fresh).map((action): Line => [`#${iteration}   ${action}`, 'dim']));
      if (actionCount > 0) this.actionsSeen.set(keyOf(seq), actionCount);
    }
    const situation = outage ?? (waitText(status) && `${status.pending} ${status.reason} ${status.wakeAt}`);
    if (situation && situation !== this.situation) lines.push([outage ?? waitText(status) ?? '', 'yellow']);
    this.situation = situation;
    return lines;
  }
}
