// What is under way: each lane's agent, the merge queue, and the transcript of one of them.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { formatCost } from '../../../loop/format.js';
import { doingOf, placeInQueue } from '../../../loop/status.js';
import type { Snapshot } from '../../../service/cluster/snapshot.js';
import type { RunView } from '../../../service/queries/runs.js';
import { Section } from '../../parts/bits.js';
import { visible, withoutColours } from '../../parts/text.js';
import { Transcript } from '../../transcript/view.js';

type Current = RunView['current'][number];

export function Lanes({
  view: { current, report },
  snapshot,
}: {
  view: RunView;
  snapshot: Snapshot | null;
}): VNode | null {
  const [chosenSeq, choose] = useState<number | null>(null);
  const queue = snapshot?.status.queue ?? [];
  const working = current.filter(({ seq }) => !queue.includes(seq));
  const queued = queue.flatMap((seq) => current.find((each) => each.seq === seq) ?? []);
  const chosen = current.find(({ seq }) => seq === chosenSeq) ?? working[0] ?? queued[0];
  if (!chosen) return null;

  function card({ seq, iteration, lane, task }: Current): VNode {
    const live = snapshot?.live.find((each) => each.seq === seq);
    const host = snapshot?.status.current.find((each) => each.seq === seq)?.host;
    const place = (snapshot && placeInQueue(snapshot.status, seq)) ?? (lane === null ? 'Checkout' : `Lane ${lane + 1}`);
    return (
      <button key={seq} class="card lane" aria-pressed={seq === chosen?.seq} onClick={() => choose(seq)}>
        <span class="facts">
          <span class="place">{place}</span>
          <span>#{iteration}</span>
          {host && <span>on {visible(host)}</span>}
          {live?.spend && live.spend.costUsd > 0 && <span>{formatCost(live.spend)}</span>}
        </span>
        <b>{visible(task.title)}</b>
        <span class="soft one-line">{withoutColours((live && doingOf(live)) ?? '')}</span>
      </button>
    );
  }
  return (
    <Section title="Under way">
      <div class="lanes">
        <div class="stack">
          {working.map(card)}
          {queued.length > 0 && <h3>Merge queue</h3>}
          {queued.map(card)}
        </div>
        <Transcript
          attempt={{ loop: report.workflowId, run: report.run, phase: chosen.phase, seq: chosen.seq }}
          isLive
        />
      </div>
    </Section>
  );
}
