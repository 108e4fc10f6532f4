import { setTimeout as sleep } from 'node:timers/promises';
import type { ActivitySlotInfo, CustomSlotSupplier, SlotPermit } from '@temporalio/worker';
import type { Member } from '../../run/guest/member.js';

const LOOK_MS = 25;
/** After declining, a host stands back, so that the next claim reaches a host that can take it. */
const STAND_BACK_MS = 400;

/**
 * Has a host poll the pool's queue only while it has room, and with one poll at a time. Work then waits in Temporal's
 * queue for whichever host is free first, and a frozen host swallows one claim at most.
 */
export class ClaimSlots implements CustomSlotSupplier<ActivitySlotInfo> {
  readonly type = 'custom';
  private isTaken = false;
  private notBeforeMs = 0;

  constructor(private readonly member: Member) {}

  standBack(): void {
    this.notBeforeMs = Date.now() + STAND_BACK_MS;
  }

  async reserveSlot(_: unknown, signal: AbortSignal): Promise<SlotPermit> {
    while (this.isTaken || !this.member.hasRoom || Date.now() < this.notBeforeMs) {
      await sleep(LOOK_MS);
      signal.throwIfAborted();
    }
    this.isTaken = true;
    return {};
  }

  tryReserveSlot(): null {
    return null;
  }

  markSlotUsed(): void {}

  releaseSlot(): void {
    this.isTaken = false;
  }
}
