import type { VNode } from 'preact';
import type { Decided } from '../../run/report/decisions.js';
import { Moment, Section } from './bits.js';
import { visible } from './text.js';

export function DecidedList({ decisions }: { decisions: Decided[] }): VNode | null {
  if (decisions.length === 0) return null;
  return (
    <Section title="Decisions">
      <ul class="card rows">
        {decisions.toReversed().map(({ by, at, did, about, text }) => (
          <li class="row">
            <div class="row-main">
              <p>
                <b>{by ?? 'Someone'}</b> {did} {visible(about)}
              </p>
              {text && <p class="soft lines">{visible(text)}</p>}
            </div>
            <p class="facts">{at && <Moment at={at} />}</p>
          </li>
        ))}
      </ul>
    </Section>
  );
}
