// The hosts of a run's pool, with their health and load.
import type { VNode } from 'preact';
import { describeLoad, HOST_STATES, type PoolHost } from '../../../loop/pool.js';
import type { LoopStatus } from '../../../loop/status.js';
import { Moment, Section, Tag, type Tone } from '../../parts/bits.js';
import { Sentence, visible } from '../../parts/text.js';

const TONES: Record<PoolHost['state'], Tone> = {
  new: 'plain',
  proving: 'info',
  ready: 'good',
  limited: 'warn',
  'left-out': 'bad',
  draining: 'plain',
  silent: 'warn',
};

export function Pool({ status: { pool } }: { status: LoopStatus }): VNode | null {
  if (!pool) return null;
  return (
    <Section title={`Pool ${pool.name}`}>
      <ul class="card rows">
        {pool.hosts.length === 0 && (
          <li class="row soft">
            <Sentence text={`No host has joined. Add one with \`ralph-client worker --pool ${pool.name}\`.`} />
          </li>
        )}
        {pool.hosts.map((host) => (
          <li class="row" key={host.name}>
            <div class="row-main">
              <p>
                <b>{visible(host.name)}</b> <Tag word={HOST_STATES[host.state]} tone={TONES[host.state]} />
              </p>
              {host.reason && (
                <p class="soft">
                  <Sentence text={host.reason} />
                </p>
              )}
            </div>
            <p class="facts">
              {host.until && (
                <span>
                  until <Moment at={host.until} />
                </span>
              )}
              {host.state !== 'silent' && <span>{describeLoad(host)}</span>}
            </p>
          </li>
        ))}
      </ul>
    </Section>
  );
}
