// A command in a real terminal, tmux, and what it shows as a web page.
import { join } from 'node:path';
import { execa } from 'execa';
import { atEnd, scratch } from '../support/scratch.js';

const COLOURS: Record<string, string> = { 31: '#f87171', 32: '#5fd38d', 33: '#fbbf24', 36: '#67c6d6' };
const ESCAPE = String.fromCharCode(27);

function htmlOf(screen: string): string {
  let [colour, isBold, isDim] = ['', false, false];
  const parts = screen.split(new RegExp(`${ESCAPE}\\[([\\d;]*)m`)).map((part, index) => {
    if (index % 2 === 0) {
      const style = `color:${colour || 'inherit'};font-weight:${isBold ? 700 : 400};opacity:${isDim ? 0.6 : 1}`;
      return `<span style="${style}">${part.replaceAll('&', '&amp;').replaceAll('<', '&lt;')}</span>`;
    }
    for (const code of part.split(';')) {
      if (code === '0' || code === '39') colour = '';
      if (code === '0' || code === '22') isBold = isDim = false;
      colour = COLOURS[code] ?? colour;
      isBold ||= code === '1';
      isDim ||= code === '2';
    }
    return '';
  });
  const style =
    "margin:0;padding:20px;width:fit-content;background:#14161a;color:#e8eaed;font:16px/1.35 'DejaVu Sans Mono'";
  return `<pre style="${style}">${parts.join('')}</pre>`;
}

export async function openTerminal(command: string, cwd: string, env: Record<string, string>, rows: number) {
  const socket = join(scratch(), 'tmux');
  const tmux = (...args: string[]) => execa('tmux', ['-u', '-S', socket, ...args], { cwd, env, extendEnv: false });
  await tmux('new-session', '-d', '-x', '116', '-y', String(rows), `${command}; cat`);
  atEnd(() => tmux('kill-server'));
  return {
    text: async () => (await tmux('capture-pane', '-p')).stdout,
    html: async () => htmlOf((await tmux('capture-pane', '-p', '-e')).stdout.trimEnd()),
  };
}
