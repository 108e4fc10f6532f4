import { LoopHandle } from './cluster/loop-handle.js';
import type { Service } from './service.js';

/** A handle on one checkout's loop, wherever it runs. */
export class Loop extends LoopHandle {
  constructor(
    private readonly service: Service,
    { session, name }: LoopHandle,
    private readonly onClose: () => Promise<void>,
  ) {
    super(session, name);
  }

  /** Answers the interview. With `task`, the answer is kept for that task's prompts, whether or not a run is going. */
  async answer(text: string, { task }: { task?: string } = {}): Promise<void> {
    await this.service.answer({ loop: this.name, text, task });
  }

  /** Puts text into the next prompt. */
  async steer(text: string): Promise<void> {
    await this.service.steer({ loop: this.name, text });
  }

  /** Changes limits or the model, with values written as on the command line. */
  async set(values: Record<string, string>): Promise<void> {
    await this.service.set({ loop: this.name, values });
  }

  async approve({ overwrite = false } = {}): Promise<void> {
    await this.service.approve({ loop: this.name, overwrite });
  }

  /** Closes the connection. The loop goes on. */
  close(): Promise<void> {
    return this.onClose();
  }
}
