import { spawnSync } from 'node:child_process';

/** A background job, such as one under `timeout`, is stopped by the kernel if it touches the terminal's input. */
export function isInBackground(): boolean {
  const { stdout } = spawnSync('ps', ['-o', 'pgid=', '-o', 'tpgid=', '-p', String(process.pid)], { encoding: 'utf8' });
  const [own, foreground = 0] = (stdout ?? '').trim().split(/\s+/).map(Number);
  return foreground > 0 && own !== foreground;
}

/** Reads keys as they are pressed. Returns a function that gives the keyboard back, or null where there is none. */
export function takeKeyboard(onInput: (input: string) => void): (() => void) | null {
  const { stdin } = process;
  if (!stdin.isTTY || isInBackground()) return null;
  const listener = (chunk: Buffer | string): void => onInput(chunk.toString());
  stdin.setRawMode(true).on('data', listener).resume();
  return () => void stdin.off('data', listener).setRawMode(false).pause();
}
