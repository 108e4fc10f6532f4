// A real Gitea on loopback. The product reaches it through a proxy, which counts requests and can interrupt them.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { packagePath } from '../../../../src/host/package.js';
import { atEnd, scratch, until, write } from '../../../support/scratch.js';
import { Loopback, type Answer, type Request } from '../loopback.js';

const PROGRAM = packagePath('.cache/gitea/bin/gitea');
/** A loopback address of this process's own, so that no other test can take the port. */
const ADDRESS = `127.${(process.pid >> 16) + 1}.${(process.pid >> 8) & 255}.${process.pid & 255}`;
export const PASSWORD = 'not-a-real-password';
const PEOPLE = ['acme', 'runner', 'maintainer', 'stranger'];

const CHANGES: [RegExp, string][] = [
  [/^POST .*\/pulls$/, 'openPull'],
  [/^PATCH .*\/pulls\/\d+$/, 'describePull'],
  [/^POST .*\/comments$/, 'comment'],
  [/^PATCH .*\/comments\/\d+$/, 'editComment'],
  [/^POST .*\/reviews$/, 'reply'],
  [/^POST .*\/merge$/, 'merge'],
  [/^(?!GET).* \/api\/v1\//, 'other'],
];

const settingsFor = (dir: string, origin: string) => `WORK_PATH = ${dir}
[server]
HTTP_ADDR = ${ADDRESS}
HTTP_PORT = 3000
ROOT_URL = ${origin}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 60000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2$2$50
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
`;

export class Gitea {
  readonly proxy: Loopback = new Loopback((request) => this.forward(request));
  /** Where people reach it, past the proxy. */
  readonly origin = `http://${ADDRESS}:3000`;

  async start(): Promise<this> {
    if (!existsSync(PROGRAM)) throw new Error(`${PROGRAM} is missing. Run scripts/install-forges.sh.`);
    const dir = scratch();
    write(dir, { 'app.ini': settingsFor(dir, (await this.proxy.listen()).origin) });
    // Gitea refuses to run as root.
    const asUser = process.getuid?.() === 0 ? ['unshare', '--map-user=65534', '--map-group=65534'] : [];
    const [program, ...args] = [...asUser, PROGRAM, '--config', join(dir, 'app.ini')];
    const gitea = execa({ env: { PATH: '/usr/bin:/bin', HOME: dir, USER: 'gitea' }, extendEnv: false });
    await gitea(program, [...args, 'migrate']);
    const admin = ['--username', 'site', '--password', PASSWORD, '--email', 'site@example.com'];
    await gitea(program, [...args, 'admin', 'user', 'create', '--admin', '--must-change-password=false', ...admin]);
    const web = gitea(program, [...args, 'web'], { reject: false, killSignal: 'SIGKILL' });
    atEnd(() => web.kill() && web);
    const ended = web.then(({ stdout, stderr }) => Promise.reject(new Error(`Gitea ended: ${stdout}${stderr}`)));
    await Promise.race([ended, until(() => this.ask('site', 'GET', 'version').catch(() => null))]);
    for (const username of PEOPLE) {
      const person = { username, password: PASSWORD, email: `${username}@example.com`, must_change_password: false };
      await this.ask('site', 'POST', 'admin/users', person);
    }
    return this;
  }

  /** A request to the API by one of the people. */
  async ask(who: string, method: string, path: string, body?: object) {
    const headers = { authorization: `Basic ${btoa(`${who}:${PASSWORD}`)}`, 'content-type': 'application/json' };
    const response = await fetch(`${this.origin}/api/v1/${path}`, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`Gitea answered ${response.status} to ${method} ${path}: ${text}`);
    return text ? JSON.parse(text) : null;
  }

  /** What the API lacks is done as a browser does it. */
  async submit(who: string, path: string, fields: Record<string, string>): Promise<void> {
    const cookies = new Map<string, string>();
    const visit = async (page: string, form?: Record<string, string>) => {
      const body = form && new URLSearchParams({ ...form, _csrf: cookies.get('_csrf') ?? '' });
      const headers = { cookie: [...cookies].map((pair) => pair.join('=')).join('; ') };
      const response = await fetch(`${this.origin}/${page}`, {
        method: form ? 'POST' : 'GET',
        body,
        headers,
        redirect: 'manual',
      });
      for (const cookie of response.headers.getSetCookie()) cookies.set(...(cookie.split(/[=;]/) as [string, string]));
      if (response.status >= 400) throw new Error(`Gitea answered ${response.status} to ${page}`);
    };
    await visit('user/login', { user_name: who, password: PASSWORD });
    await visit('');
    await visit(path, fields);
  }

  async tokenOf(who: string, scopes: string[]): Promise<string> {
    return (await this.ask(who, 'POST', `users/${who}/tokens`, { name: crypto.randomUUID(), scopes })).sha1;
  }

  private async forward({ method, url, headers, bytes }: Request): Promise<Answer> {
    const passed = ['authorization', 'content-type', 'content-encoding', 'git-protocol'].filter(
      (name) => headers[name],
    );
    const response = await fetch(this.origin + url.pathname + url.search, {
      method,
      headers: passed.map((name) => [name, String(headers[name])]),
      body: bytes.length > 0 ? bytes : undefined,
      redirect: 'manual',
    });
    const body = Buffer.from(await response.arrayBuffer());
    const change = CHANGES.find(([route]) => route.test(`${method} ${url.pathname}`))?.[1];
    if (change && response.ok) await this.proxy.change(change, () => {});
    const kept = [...response.headers].filter(
      ([name]) => !/^(content-(length|encoding)|transfer-encoding|connection)$/.test(name),
    );
    return [response.status, body, Object.fromEntries(kept)];
  }
}

let running: Promise<Gitea> | undefined;

/** One serves a whole test file. */
export const startGitea = (): Promise<Gitea> => (running ??= new Gitea().start());
