// Follows a loop in the terminal until it ends or the person leaves.
import { messageOf } from '../loop/errors.js';
import { EXIT_CODES, EXIT_INTERRUPTED } from '../loop/outcomes.js';
import type { LoopStatus } from '../loop/status.js';
import { isEphemeral } from '../runtime/state.js';
import { Conversation } from './conversation.js';
import { endingLines } from './ending.js';
import { commandFor } from './names.js';
import type { LoopHandle } from '../service/cluster/loop-handle.js';
import { waitingAgentOf } from '../service/local/attach.js';
import type { Service } from '../service/service.js';
import { isFancy, print, printJson, say } from './terminal.js';
import { lineViewer, type KeyRequest, type Viewer } from './views/viewer.js';

export interface FollowOptions {
  json: boolean;
  /** Whether Ctrl+C stops the loop, as under `start`, or only leaves it, as under `watch`. */
  owns: boolean;
}

class Follower {
  private viewer: Viewer = lineViewer();
  private readonly conversation: Conversation;
  private interrupted = false;
  private over = false;
  private agentHasTerminal = false;
  private leave: (exitCode: number) => void = () => {};

  constructor(
    service: Service,
    private readonly loop: LoopHandle,
    private readonly options: FollowOptions,
  ) {
    this.conversation = new Conversation(service, loop, () => this.onKey('interrupt'));
  }

  async run(): Promise<number> {
    // Before anything is awaited: the loop runs already, and Ctrl+C must reach it.
    const left = new Promise<number>((resolve) => (this.leave = resolve));
    const onInterrupt = (): void => this.onKey('interrupt');
    process.on('SIGINT', onInterrupt);
    try {
      return await Promise.race([this.toEnd(), left]);
    } finally {
      this.over = true;
      process.off('SIGINT', onInterrupt);
      this.conversation.close();
      this.viewer.release();
    }
  }

  private async toEnd(): Promise<number> {
    if (isFancy(process.stderr)) {
      const { liveViewer } = await import('./views/live.js');
      this.viewer = liveViewer((key) => this.onKey(key), this.options.owns);
    }
    for await (const snapshot of this.loop.watch()) {
      if (this.over) break;
      const { status } = snapshot;
      const asks = Boolean(status.question ?? status.approval);
      if (!asks) this.conversation.close();
      if (!this.conversation.isOpen) this.viewer.update(snapshot);
      await this.conversation.follow(status, () => this.viewer.release());
      if (status.state === 'ended') return this.conclude(status);
      await this.lendTerminal(status);
    }
    return EXIT_CODES.failed;
  }

  private async conclude(status: LoopStatus): Promise<number> {
    this.viewer.release();
    for (const line of await endingLines(status)) (this.options.json ? say : print)(...line);
    if (this.options.json) printJson(status);
    return this.interrupted && status.outcome === 'stopped' ? EXIT_INTERRUPTED : EXIT_CODES[status.outcome ?? 'failed'];
  }

  private async lendTerminal(status: LoopStatus): Promise<void> {
    const agent = this.options.owns && waitingAgentOf(status);
    if (!agent) return;
    this.viewer.release();
    say(`Opening the agent for "${agent.title}". The loop goes on when you leave it.`, 'bold');
    this.agentHasTerminal = true;
    await agent.launch();
    this.agentHasTerminal = false;
  }

  private onKey(key: KeyRequest): void {
    if (this.agentHasTerminal) return;
    if (key === 'detach' && isEphemeral())
      return this.tell('An --ephemeral loop ends with this command. Ctrl+C stops it.');
    const leaves = key === 'detach' || (key === 'interrupt' && (this.interrupted || !this.options.owns));
    if (leaves) {
      this.tell(
        this.interrupted
          ? 'Left while it stops.'
          : `The loop goes on. Follow it again with \`${commandFor(this.loop.name, 'watch')}\`.`,
      );
      return this.leave(key === 'detach' ? 0 : EXIT_INTERRUPTED);
    }
    if (key === 'interrupt') {
      this.interrupted = true;
      this.conversation.close();
      this.tell('Stopping now. The work so far is kept.');
    }
    const sent = key === 'interrupt' ? this.loop.stop({ now: true }) : this.loop[key]();
    sent.catch((error: unknown) => this.tell(`That did not reach the loop: ${messageOf(error)}`));
  }

  private tell(text: string): void {
    this.viewer.tell([text, 'yellow']);
  }
}

/** Returns the exit code. */
export function follow(service: Service, loop: LoopHandle, options: FollowOptions): Promise<number> {
  return new Follower(service, loop, options).run();
}
