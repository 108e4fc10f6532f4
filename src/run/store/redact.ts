import type { Settings } from '../../settings/table.js';

const SECRET_NAME = /KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIAL|AUTH(?!OR_)|COOKIE|_DSN$/i;
const URL_WITH_PASSWORD = /:\/\/[^/\s:]*:([^/\s]+)@/;
/** Hiding `1` or `true` would garble every message and protect nothing. */
const SHORTEST_SECRET = 6;

/** A secret as it is, inside JSON, and inside a URL. */
function spellingsOf(secret: string): string[] {
  // The round trip replaces half a surrogate pair, which cannot be encoded.
  const encoded = encodeURIComponent(Buffer.from(secret).toString());
  return [...new Set([secret, JSON.stringify(secret).slice(1, -1), encoded])];
}

/** A function that hides everything given with `--env`, and every variable that looks like a credential. */
export function makeRedactor(settings: Settings, env: NodeJS.ProcessEnv): (text: string) => string {
  const inherited = Object.entries(env).flatMap(([name, value = '']) =>
    SECRET_NAME.test(name) || URL_WITH_PASSWORD.test(value) ? value : [],
  );
  const secrets = [
    ...Object.values(settings.env),
    ...inherited,
    settings['notify-url'] ?? '',
    ...(settings.key ?? '').split(','),
    settings['pool-key'] ?? '',
  ]
    .flatMap((value) => [value, URL_WITH_PASSWORD.exec(value)?.[1] ?? ''])
    // Output is shown line by line, so each line of a longer secret is one too.
    .flatMap((value) => value.split('\n').map((line) => line.trim()))
    .filter((value) => value.length >= SHORTEST_SECRET)
    .flatMap(spellingsOf)
    .sort((a, b) => b.length - a.length);
  return (text) => secrets.reduce((hidden, secret) => hidden.replaceAll(secret, '***'), text);
}
