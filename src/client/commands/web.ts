import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { renderUnicodeCompact } from 'uqr';
import { UsageError } from '../../loop/errors.js';
import { PAIRING_MS } from '../../web/codes.js';
import { servePage, type Serving } from '../../web/server.js';
import { openInBrowser } from '../browser.js';
import type { Invocation } from '../invocation.js';
import { print, say } from '../terminal.js';
import { isInBackground } from '../views/keyboard.js';

const LINK_MS = 24 * 3600_000;

function tunnelIn({ options: { url } }: Invocation): string | null | undefined {
  if (url === undefined) return undefined;
  if (url === 'none') return null;
  const parsed = URL.canParse(String(url)) ? new URL(String(url)) : null;
  if (!parsed || !/^https?:$/.test(parsed.protocol) || parsed.href !== `${parsed.origin}/`)
    throw new UsageError(
      `--url must be an address with no path, such as https://laptop.example.ts.net, got ${JSON.stringify(url)}`,
    );
  if (parsed.protocol === 'http:' && !['localhost', '127.0.0.1'].includes(parsed.hostname))
    say(
      'That address has no TLS. Unless the tunnel encrypts, others on the way can read the page and its token.',
      'yellow',
    );
  return parsed.origin;
}

function showLinks({ origin, tunnel, linkAt }: Serving): string {
  const url = linkAt(origin, LINK_MS);
  print(url, 'bold');
  say(`That link signs one browser in. Afterwards, bookmark ${origin}/`);
  if (!tunnel) return url;
  say(`Point your tunnel, ${tunnel}, at ${origin}.`);
  if (process.stderr.isTTY)
    say(
      `A phone can scan this in the next ${PAIRING_MS / 60_000} minutes:\n${renderUnicodeCompact(linkAt(tunnel, PAIRING_MS))}`,
    );
  return url;
}

export async function web(invocation: Invocation): Promise<void> {
  const { options, dir, flags, env } = invocation;
  const serving = await servePage({ dir, flags, env }, tunnelIn(invocation), say);
  const ended = Promise.race(['SIGINT', 'SIGTERM'].map((signal) => once(process, signal)));
  if (serving.usualPort) say(`The page's usual port, ${serving.usualPort}, is taken, so it has another.`, 'yellow');
  // On one line, since a reader cannot wait for the end of the output.
  if (options.json) process.stdout.write(`${JSON.stringify({ url: serving.linkAt(serving.origin, LINK_MS) })}\n`);
  else openInBrowser(showLinks(serving), env);
  if (!options.json && process.stdin.isTTY && !isInBackground()) {
    say('Enter prints a new link. Ctrl+C ends the page; loops go on.', 'dim');
    createInterface({ input: process.stdin }).on('line', () => showLinks(serving));
  }
  await ended;
}
