// A GitHub for the real gh, which reaches it through a socket.
import { join } from 'node:path';
import { FORGES } from '../../../../src/forges/registry.js';
import type { Machine } from '../../../support/machine.js';
import { Project, type ProjectOptions } from '../../../support/project.js';
import { scratch, write } from '../../../support/scratch.js';
import { Loopback, type Answer, type Request } from '../loopback.js';
import { GitHubData, HOST, SITE } from './data.js';
import { answerGraphql } from './graphql.js';
import { answerRest, LOG_STORE } from './rest.js';

export { machineWith } from './gh.js';

export const READING_TOKEN = 'token-that-reads';

export class GitHub extends GitHubData {
  private readonly root = scratch();
  readonly server: Loopback = new Loopback((request) => this.answer(request)).listenOn(join(this.root, 'api'));
  readonly env = {
    GH_CONFIG_DIR: write(this.root, { 'config.yml': `version: "1"\nhttp_unix_socket: ${this.root}/api\n` }),
    GH_HOST: HOST,
    GH_TOKEN: 'token-of-the-runner',
    GH_TELEMETRY: 'false',
    GH_NO_UPDATE_NOTIFIER: '1',
    RALPH_POLL_INTERVAL: '0.2s',
  };

  /** A project that is pushed to acme/app. Give several tests one machine, and they share a runtime. */
  project(machine: Machine, options: ProjectOptions, branch = 'main'): Project {
    const project = new Project(machine, { ...options, env: { ...this.env, ...options.env } });
    return this.repositories.adopt(project, branch);
  }

  forge(machine: Machine, env: Record<string, string> = this.env) {
    return FORGES.github.open({ url: SITE, dir: scratch(), env: { ...machine.env, ...env } });
  }

  private async answer(request: Request): Promise<Answer> {
    const { pathname } = request.url;
    if (pathname.startsWith(LOG_STORE)) return [200, this.checks.logOf(Number(pathname.slice(LOG_STORE.length)))];
    const token = request.headers.authorization?.split(' ')[1];
    if (token !== this.env.GH_TOKEN && token !== READING_TOKEN) return [401, { message: 'Bad credentials' }];
    if (pathname === '/graphql') return [200, await answerGraphql(this, this.server, request.body!)];
    const withheld = token === READING_TOKEN ? ['pulls', 'issues', 'contents'] : this.withheld;
    return answerRest(this, this.server, request, withheld);
  }
}
