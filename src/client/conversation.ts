// Puts a loop's questions and approvals to the person at the terminal.
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../loop/errors.js';
import { INTERVIEW_FILE, REPLACES } from '../loop/interview.js';
import type { LoopStatus } from '../loop/status.js';
import type { LoopHandle } from '../service/cluster/loop-handle.js';
import type { Service } from '../service/service.js';
import { isOutage } from '../service/cluster/session.js';
import { say } from './terminal.js';
import { askingLines, howToReply } from './views/status-text.js';

const MOST_LINES = 400;
/** An empty line that more text follows this soon is part of a paste, and does not send the answer. */
const PASTE_MS = 150;
const RETRY_MS = 500;

/** What there is to approve: the proposed specs, the plan or the last iteration's work. Without a key for its machine, nothing is shown. */
async function workToApprove(service: Service, loop: string): Promise<string[]> {
  const { waiting } = await service.waiting({ loop }).catch(() => ({ waiting: null }));
  if (waiting?.specs.length)
    return waiting.specs.flatMap(({ path, content }) => [
      `${path}:`,
      ...content.split('\n').map((line) => `  ${line}`),
    ]);
  return waiting?.plan?.openTasks.map((task) => `  ${task}`) ?? waiting?.patch?.trimEnd().split('\n') ?? [];
}

function showWork(lines: string[]): void {
  for (const line of lines.slice(0, MOST_LINES))
    say(line, line.startsWith('+') ? 'green' : line.startsWith('-') ? 'red' : undefined);
  if (lines.length > MOST_LINES) say(`… and ${lines.length - MOST_LINES} more lines.`, 'dim');
}

function howToType({ question, approval }: LoopStatus): string {
  if (!question) return 'Type y to go on, or n to stop.';
  return approval
    ? 'Type y to approve. Or type what to change, then an empty line to send it.'
    : `Type your answer, then an empty line to send it. You can also save it in ${INTERVIEW_FILE}.`;
}

export class Conversation {
  private topic = '';
  private leave: (() => void) | null = null;

  constructor(
    private readonly service: Service,
    private readonly loop: LoopHandle,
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
    for (const line of askingLines({ ...status, approval: null })) say(...line);
    if (status.approval) showWork(await workToApprove(this.service, this.loop.name));
    for (const line of askingLines({ ...status, question: null })) say(...line);
    say(process.stdin.isTTY ? howToType(status) : (howToReply(status) ?? ''), 'dim');
    if (process.stdin.isTTY) this.prompt(status, [], release);
  }

  close(): void {
    this.leave?.();
  }

  /** Only the look is repeated: a signal that timed out may have arrived, and would then be taken twice. */
  private async untilReachable(release: () => void): Promise<void> {
    for (let told = false; ; told = true) {
      try {
        return void (await this.loop.isRunning());
      } catch (error) {
        if (!isOutage(error)) throw error;
        if (!told) {
          release();
          say('Temporal does not answer. Your answer is sent as soon as it does.', 'yellow');
        }
        await sleep(RETRY_MS);
      }
    }
  }

  /** `lines` holds what was typed and is not sent yet. */
  private prompt(status: LoopStatus, lines: string[], release: () => void): void {
    const { question, approval } = status;
    const { topic } = this;
    const input = createInterface({ input: process.stdin, output: process.stderr, prompt: '> ' });
    let pasting: NodeJS.Timeout | undefined;
    const leave = (): void => {
      clearTimeout(pasting);
      this.leave = null;
      input.removeAllListeners('line').off('close', onEndOfInput).close();
    };
    const askAgain = (why: string): void => {
      if (this.topic !== topic || this.isOpen) return;
      release();
      say(why, 'yellow');
      this.prompt(status, lines, release);
    };
    const send = (sending: Promise<unknown>): void => {
      leave();
      const kept = lines.length > 0 ? ' What you typed is kept: an empty line sends it again.' : '';
      sending.catch((error: unknown) =>
        askAgain((isOutage(error) ? 'Temporal did not answer.' : messageOf(error)) + kept),
      );
    };
    const sendAnswer = (): void =>
      send(
        this.untilReachable(release).then(() => this.service.answer({ loop: this.loop.name, text: lines.join('\n') })),
      );
    const onEndOfInput = (): void => {
      if (lines.length > 0) return sendAnswer();
      leave();
      say(`\n${howToReply(status)}`, 'dim');
    };

    this.leave = leave;
    input.on('close', onEndOfInput);
    input.on('SIGINT', this.onInterrupt);
    input.on('line', (line) => {
      clearTimeout(pasting);
      const word = lines.length === 0 ? line.trim().toLowerCase() : '';
      // A yes covers only the replacing that the person was told of.
      if (approval && /^(y|yes|approve)$/.test(word))
        return send(this.service.approve({ loop: this.loop.name, overwrite: approval.includes(REPLACES) }));
      if (!question && /^(n|no|stop)$/.test(word)) return send(this.loop.stop());
      if (!question) say(howToType(status), 'dim');
      else if (lines.length > 0 || line.trim() !== '') lines.push(line);
      if (line.trim() !== '' || lines.length === 0) return input.prompt();
      pasting = setTimeout(() => (input.line === '' ? sendAnswer() : input.prompt(true)), PASTE_MS);
    });
    input.prompt();
  }
}
