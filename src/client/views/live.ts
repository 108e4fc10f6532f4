// The live view: a frame that is redrawn in place, below the verdicts that scroll away.
import { clearScreenDown, moveCursor } from 'node:readline';
import { createLogUpdate } from 'log-update';
import type { Snapshot } from '../../service/cluster/snapshot.js';
import { paint, say } from '../terminal.js';
import { widthOf, wrap, type Row } from './cells.js';
import { frame, TICK_MS } from './frame.js';
import { Journal } from './journal.js';
import { takeKeyboard } from './keyboard.js';
import type { Line } from './status-text.js';
import { RunWatcher } from './run-watcher.js';
import type { KeyRequest, Viewer } from './viewer.js';

const KEYS = new Map<string, KeyRequest>([
  ['p', 'pause'],
  ['r', 'resume'],
  ['s', 'stop'],
  ['d', 'detach'],
  ['q', 'detach'],
]);
const [CTRL_C, CTRL_Z] = ['\x03', '\x1a'];

/** stderr with a usable size: a terminal that was never given one reports 0 by 0. */
const screen = {
  get columns(): number {
    return process.stderr.columns || 80;
  },
  get rows(): number {
    return process.stderr.rows || 24;
  },
  write: (text: string): boolean => process.stderr.write(text),
};

class LiveViewer implements Viewer {
  private readonly log = createLogUpdate(screen as unknown as NodeJS.WritableStream);
  private readonly journal = new Journal(false);
  private readonly watcher = new RunWatcher();
  private snapshot: Snapshot | null = null;
  private drawn: Row[] = [];
  private asked: 'pause' | 'stop' | null = null;
  private timer: NodeJS.Timeout | null = null;
  private releaseKeyboard: (() => void) | null = null;

  constructor(
    private readonly onKey: (request: KeyRequest) => void,
    private readonly owns: boolean,
  ) {}

  update(snapshot: Snapshot): void {
    this.snapshot = snapshot;
    if (snapshot.status.state === 'paused' && this.asked === 'pause') this.asked = null;
    if (snapshot.status.state === 'ended') this.release();
    else this.take();
    this.tell(...this.journal.news(snapshot));
  }

  tell(...lines: Line[]): void {
    if (lines.length > 0) this.erase();
    for (const line of lines.flatMap((each) => wrap(each, screen.columns))) say(...line);
    this.draw();
  }

  release(): void {
    if (!this.timer) return;
    clearInterval(this.timer);
    this.timer = null;
    process.stderr.off('resize', this.onResize);
    process.off('SIGTERM', this.onTerminate).off('warning', this.erase);
    this.releaseKeyboard?.();
    this.releaseKeyboard = null;
    this.erase();
    this.log.done();
  }

  private take(): void {
    if (this.timer) return;
    // Snapshots stop coming during an outage, and the clocks must go on.
    this.timer = setInterval(() => this.draw(), TICK_MS).unref();
    process.stderr.on('resize', this.onResize);
    // Node prints its warnings where the cursor is, which would leave half a frame behind.
    process.on('SIGTERM', this.onTerminate).prependListener('warning', this.erase);
    this.releaseKeyboard = takeKeyboard((input) => this.onInput(input));
  }

  private draw(): void {
    if (!this.timer || !this.snapshot) return;
    const nowMs = Date.now();
    const keys = this.releaseKeyboard && { owns: this.owns, asked: this.asked };
    this.drawn = frame(this.watcher.picture(this.snapshot, nowMs), {
      columns: screen.columns,
      rows: screen.rows,
      nowMs,
      keys,
    });
    const painted = this.drawn.map((row) => row.map(([text, style]) => paint(process.stderr, style, text)).join(''));
    this.log(painted.join('\n'));
  }

  private readonly erase = (): void => {
    this.log.clear();
    this.drawn = [];
  };

  private onInput(input: string): void {
    if (input.includes(CTRL_C)) return this.onKey('interrupt');
    if (input === CTRL_Z) {
      this.release();
      // Raw mode keeps the terminal from suspending the job. The first update after `fg` takes it back.
      return void process.kill(0, 'SIGTSTP');
    }
    // Longer input is an arrow key or a paste, and an "s" in that must not stop the loop.
    const request = KEYS.get(input.toLowerCase());
    if (!request) return;
    if (this.asked !== 'stop') this.asked = request === 'pause' || request === 'stop' ? request : null;
    this.onKey(request);
    this.draw();
  }

  /** A narrower terminal wraps the rows that are drawn, and log-update erases only as many as it wrote. */
  private readonly onResize = (): void => {
    const wrapped = this.drawn.reduce(
      (more, row) => more + Math.max(0, Math.ceil(widthOf(row) / screen.columns) - 1),
      0,
    );
    this.erase();
    moveCursor(process.stderr, 0, -wrapped);
    clearScreenDown(process.stderr);
    this.draw();
  };

  private readonly onTerminate = (): void => {
    this.release();
    process.kill(process.pid, 'SIGTERM');
  };
}

/** `owns` is whether Ctrl+C stops the loop, for the list of keys. */
export function liveViewer(onKey: (request: KeyRequest) => void, owns: boolean): Viewer {
  return new LiveViewer(onKey, owns);
}
