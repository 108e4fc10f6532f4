// Another machine's run on a host of a pool. It gets a clone, settings and a folder, so the usual code can serve it.
import { existsSync, mkdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import * as z from 'zod/mini';
import { listNames } from '../../host/files.js';
import { findRepository } from '../../host/git/repository.js';
import { homePath, hostName, shortHash, slug } from '../../host/home.js';
import { once, readRecord, writeRecord } from '../../host/records.js';
import { RalphError } from '../../loop/errors.js';
import { NO_SPEND } from '../../loop/spend.js';
import { defaultSettings, type Resolved } from '../../settings/resolve.js';
import type { Settings } from '../../settings/table.js';
import { chooseAgent, type AgentChoice } from '../agent/choice.js';
import { gitIn } from '../exec/command.js';
import { removeWhole } from '../git/worktrees.js';
import { projectSchema, type PoolProject } from '../pool/messages.js';
import { PoolRemote } from '../pool/remote.js';
import { text } from '../store/fact-schemas.js';
import { findLocation, locationPath, locationSchema, type RunLocation } from '../store/location.js';
import { checkName, checkoutPath, GUEST_HOST, isGuestLoop } from '../store/paths.js';
import { BLANK_STATE, type PhaseContext, type PhaseState } from '../store/phase-state.js';
import { Run } from '../store/run.js';
import { inTurn } from '../store/turns.js';
import { closeCheckWorktrees } from '../verify/check-worktrees.js';
import { CheckSlots } from '../verify/slots.js';
import { identityFor } from '../workspace/identity.js';
import { closeLanes } from '../workspace/lanes.js';
import { plainLocation } from '../workspace/location.js';
import { mainOf } from '../workspace/work-dir.js';

/** What a host brings of its own. */
export interface Host {
  pool: string;
  key: string;
  slots: number;
  resolved: Resolved;
  env: NodeJS.ProcessEnv;
}

const GUEST_FILE = 'guest.json';
const guestSchema = z.object({ pool: text, project: projectSchema });

function settingsFor({ resolved: { settings: own }, pool, slots }: Host, { settings: sent }: PoolProject): Settings {
  const command = own['agent-cmd'] ?? own['custom-agent-cmd'];
  return {
    ...defaultSettings(),
    ...sent,
    ...(command && { 'agent-cmd': own['agent-cmd'], 'custom-agent-cmd': own['custom-agent-cmd'] }),
    'agent-bin': own['agent-bin'],
    env: own.env,
    'pool-key': own['pool-key'],
    sandbox: own.sandbox || (sent.sandbox ?? false),
    'keep-quota': Math.max(own['keep-quota'], sent['keep-quota'] ?? 0),
    // Together these keep the ports of lanes and of checks apart.
    parallel: slots,
    pool,
  };
}

export class Guest {
  readonly run: Run;
  readonly remote: PoolRemote;
  /** One clone serves every run on a remote, and has no files of its own checked out. */
  private readonly root: string;

  /** `leftMs` is the time until the run's deadline, counted from `startedAtMs`. */
  constructor(
    readonly host: Host,
    readonly project: PoolProject,
    { startedAtMs = Date.now(), leftMs = 0 } = {},
  ) {
    const { loop, run, folder, remote, prefix } = project;
    const name = shortHash(JSON.stringify([host.pool, hostName(), loop, run]), 10);
    this.root = homePath(GUEST_HOST, 'clones', shortHash(`${host.pool} ${remote}`, 12), basename(folder) || 'project');
    const settings = { ...settingsFor(host, project), 'max-duration': leftMs };
    const record = {
      loop: `${slug(folder)}-${name}@${GUEST_HOST}`,
      run: checkName(run),
      dir: join(this.root, prefix),
      env: host.env,
      resolved: { ...host.resolved, settings, overrides: {} },
      phases: ['build' as const],
      promptName: 'build',
      stdin: null,
      scope: '',
      approvePlan: false,
      clearInterview: false,
      startedAtMs,
      carried: { iterations: 0, spend: NO_SPEND },
    };
    this.run = new Run(record, 'build');
    this.remote = new PoolRemote(this.run, { ref: project, root: this.root, url: remote, key: host.key });
  }

  /** Those that an earlier worker of this home has left. */
  static list(host: Host): Guest[] {
    return listNames(homePath(GUEST_HOST))
      .filter(isGuestLoop)
      .flatMap((loop) => readRecord(checkoutPath(loop, GUEST_FILE), guestSchema) ?? [])
      .flatMap(({ pool, project }) => (pool === host.pool ? new Guest(host, project) : []));
  }

  /** Puts the guest on record, so that it is cleared away when its run ends. */
  admit(): void {
    const path = checkoutPath(this.run.ref.loop, GUEST_FILE);
    if (!existsSync(path)) writeRecord(path, { pool: this.host.pool, project: this.project });
  }

  async context(state: Partial<PhaseState> = {}): Promise<PhaseContext> {
    const location = await once(locationPath(this.run.ref), locationSchema, () =>
      inTurn(this.root, () => this.clone()),
    );
    return { run: this.run, location, state: { ...BLANK_STATE, ...state } };
  }

  /** The agent that the home chose, with the program that this machine has for it. */
  ownAgent(choice: AgentChoice): AgentChoice {
    const { env, record } = this.run;
    const settings = this.run.settings();
    const isMain = choice.name === this.project.agents[0]?.name;
    const own = { ...settings, agent: choice.name, 'agent-bin': isMain ? settings['agent-bin'] : undefined };
    const { program, promptAsArgument } = chooseAgent(own, 'main', env, record.dir);
    return { ...choice, program, promptAsArgument };
  }

  /** Tears its worktrees down, and removes all of it but the clone and any files of an agent's that git could not take. */
  async close(): Promise<string[]> {
    const context = findLocation(this.run.ref) && existsSync(this.root) ? await this.context() : null;
    const notes = context ? [...(await closeLanes(context)), ...(await closeCheckWorktrees(context))] : [];
    if (context) await mainOf(context).git.attempt(['gc', '--auto', '--quiet']);
    CheckSlots.forget(this.run);
    const { loop } = this.run.ref;
    const hasKeptFiles = existsSync(this.run.path('kept'));
    for (const name of listNames(this.run.path())) if (name !== 'kept') await removeWhole(this.run.path(name));
    await removeWhole(hasKeptFiles ? checkoutPath(loop, GUEST_FILE) : checkoutPath(loop));
    return notes;
  }

  private async clone(): Promise<RunLocation> {
    const { run, root } = this;
    mkdirSync(run.record.dir, { recursive: true, mode: 0o700 });
    const git = gitIn(run, root);
    const format = this.project.baseline.commit.length > 40 ? 'sha256' : 'sha1';
    await git.run(['init', '--quiet', `--object-format=${format}`]);
    // Submodules with a relative address are found from it.
    await git.run(['config', 'remote.origin.url', this.project.remote]);
    const repo = await findRepository(root, run.env);
    if (!repo) throw new RalphError(`git made no repository in ${root}.`);
    return { ...plainLocation(run.record.dir, repo), identity: await identityFor(git) };
  }
}
