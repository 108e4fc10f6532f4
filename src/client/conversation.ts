// Puts a loop's questions and approvals to the person at the terminal.
import { createInterface } from 'node:readline';
import { showCommit } from '../host/git/repository.js';
import { Git } from '../host/git/git.js';
import { messageOf } from '../loop/errors.js';
import type { LoopStatus } from '../loop/status.js';
import { findSite } from '../run/place/site.js';
import type { Loop } from './loop.js';
import { say } from './terminal.js';
import { askingLines, howToReply } from './views/status-text.js';

const DIFF_LINES = 400;

/** The last iteration's work, where the checkout is on this machine. */
async function showStep({ workflowId, run, recent }: LoopStatus): Promise<void> {
  const [site, last] = [findSite({ loop: workflowId, run }), recent.at(-1)];
  if (!site?.repo || !last) return;
  const uncommitted = async (): Promise<string> =>
    (await new Git(site.dir, process.env).attempt(['diff', '--no-color', 'HEAD'])).stdout;
  const lines = (await (last.commit ? showCommit(site.dir, last.commit) : uncommitted())).split('\n');
  for (const line of lines.slice(0, DIFF_LINES))
    say(line, line.startsWith('+') ? 'green' : line.startsWith('-') ? 'red' : undefined);
  if (lines.length > DIFF_LINES) say(`… and ${lines.length - DIFF_LINES} more lines.`, 'dim');
}

export class Conversation {
  private topic = '';
  private leave: (() => void) | null = null;

  constructor(
    private readonly loop: Loop,
    private readonly onInterrupt: () => void,
  ) {}

  /** Whether a prompt has the terminal. */
  get isOpen(): boolean {
    return this.leave !== null;
  }

  /** Asks what is newly asked, and drops a prompt that was answered somewhere else. */
  async follow(status: LoopStatus, release: () => void): Promise<void> {
    const topic =
      (status.question ?? status.approval) ? `${status.phase} ${status.recent.at(-1)?.seq} ${status.approval}` : '';
    if (topic === this.topic) return;
    this.topic = topic;
    this.close();
    if (!topic) return;
    release();
    if (!status.question) await showStep(status);
    for (const line of askingLines(status)) say(...line);
    if (process.stdin.isTTY) this.prompt(status);
    else say(howToReply(status) ?? '', 'dim');
  }

  close(): void {
    this.leave?.();
  }

  private prompt(status: LoopStatus): void {
    const { question, approval } = status;
    const typing = 'then an empty line to send it';
    if (approval)
      say(question ? `Type y to approve, or what to change, ${typing}.` : 'Type y to go on, or n to stop.', 'dim');
    else say(`Type your answer, ${typing}. You can also save it in SPECS_INTERVIEW.md.`, 'dim');

    const input = createInterface({ input: process.stdin, output: process.stderr, prompt: '> ' });
    const lines: string[] = [];
    const send = (sending: Promise<void>): void => {
      input.close();
      sending.catch((error: unknown) => {
        say(messageOf(error), 'red');
        // The next status asks again.
        this.topic = '';
      });
    };
    this.leave = () => input.close();
    input.on('close', () => (this.leave = null));
    input.on('SIGINT', this.onInterrupt);
    input.on('line', (line) => {
      const word = lines.length === 0 ? line.trim().toLowerCase() : '';
      // The approval's text names any spec that it replaces.
      if (approval && /^(y|yes|approve)$/.test(word)) return send(this.loop.approve({ overwrite: true }));
      if (!question && /^(n|no|stop)$/.test(word)) return send(this.loop.stop());
      if (line.trim() === '' && lines.length > 0) return send(this.loop.answer(lines.join('\n')));
      if (question && line.trim() !== '') lines.push(line);
      input.prompt();
    });
    input.prompt();
  }
}
