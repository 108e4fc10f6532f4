import { isAbsolute, relative, resolve, sep } from 'node:path';
import { deniedBySandbox, deniedTool } from './permissions/denials.js';
import { clip } from './text.js';
import type { AgentEvent, CallReport, ToolAction } from './types.js';

const MAX_FILES = 1000;
const MAX_DENIED = 20;
const MAX_RUNNING = 1000;
const MAX_TARGET = 1000;

export interface ToolCall {
  name: string;
  action: ToolAction;
  /** A path or a command. */
  target: string;
}

export type ToolEnd = 'done' | 'failed' | 'denied' | 'sandboxed';

/** The tools an agent used. A file counts as touched only once its tool has succeeded. */
export class ToolLog {
  private calls = 0;
  private readonly running = new Map<string, ToolCall>();
  private readonly files = { read: new Set<string>(), create: new Set<string>(), edit: new Set<string>() };
  private readonly denied = new Set<string>();

  constructor(
    private readonly cwd: string,
    private readonly emit: (event: AgentEvent) => void,
  ) {}

  get count(): number {
    return this.calls;
  }

  start(id: string, call: ToolCall): void {
    const shown = this.tidy(call);
    this.calls++;
    // Only a stream that never reports its results gets here.
    if (this.running.size >= MAX_RUNNING) this.running.clear();
    this.running.set(clip(id, 200), shown);
    this.emit({ type: 'tool', ...shown });
  }

  /** `action` corrects the guess made at the start, for a CLI that says only now whether a file was new. */
  end(id: string, how: ToolEnd, action?: ToolAction): void {
    const call = this.running.get(clip(id, 200));
    if (!call) return;
    this.running.delete(clip(id, 200));
    if (how === 'denied' || how === 'sandboxed') this.deny(call, how);
    if (how === 'done') this.touch(action ?? call.action, call.target);
  }

  /** A call that is reported only once it is over. */
  record(call: ToolCall, how: ToolEnd): void {
    this.start('', call);
    this.end('', how);
  }

  touch(action: ToolAction, path: string): void {
    if (action === 'run' || action === 'other' || path === '') return;
    if (this.files[action].size < MAX_FILES) this.files[action].add(this.shorten(path));
  }

  deny(call: ToolCall, how: ToolEnd = 'denied'): void {
    const { name, action, target } = this.tidy(call);
    const command = target
      .split(this.cwd)
      .reduce((line, rest) => line + (/^[\w.-]/.test(rest) ? this.cwd : '.') + rest);
    const refused = how === 'sandboxed' ? deniedBySandbox(command) : command;
    const what = action === 'run' && target ? refused : deniedTool(name, target);
    if (this.denied.size >= MAX_DENIED || this.denied.has(what)) return;
    this.denied.add(what);
    this.emit({ type: 'notice', text: `Denied: ${what}` });
  }

  report(): Pick<CallReport, 'toolCalls' | 'files' | 'denied'> {
    const { read, create, edit } = this.files;
    return {
      toolCalls: this.calls,
      files: { read: [...read], created: [...create], edited: [...edit] },
      denied: [...this.denied],
    };
  }

  private tidy({ name, action, target }: ToolCall): ToolCall {
    const isPath = action !== 'run' && action !== 'other' && target !== '';
    const shown = isPath ? this.shorten(target) : clip(target, MAX_TARGET);
    // Most CLIs have one tool for creating and overwriting; a file that was read is not new.
    const overwrites = action === 'create' && this.files.read.has(shown);
    return { name: clip(name, 100), action: overwrites ? 'edit' : action, target: shown };
  }

  private shorten(path: string): string {
    const absolute = resolve(this.cwd, clip(path, MAX_TARGET));
    const inside = relative(this.cwd, absolute);
    return inside.split(sep)[0] === '..' || isAbsolute(inside) ? absolute : inside || '.';
  }
}
