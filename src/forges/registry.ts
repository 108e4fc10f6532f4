// Every service, with what must be known of it before its adapter is loaded.
import type { Forge, Site } from './forge.js';
import type { Tracker } from './tracker.js';

interface Service<T> {
  /** The variables that hold its tokens. No agent or check gets them. */
  tokens: readonly string[];
  open(site: Site): Promise<T>;
}

export interface ForgeEntry extends Service<Forge> {
  /** Hosts that are this forge by their name. */
  hosts: RegExp;
  /** Variables that name its server. */
  servers: readonly string[];
  /** A path that answers without a token, and what is found in its headers or body on this forge alone. */
  probe?: { path: string; shows: RegExp };
  /** Where the forge has its own way to choose among the remotes: the address of the repository that takes requests. */
  locate?(dir: string, env: NodeJS.ProcessEnv): Promise<string>;
}

const GITLAB_SERVERS = ['GITLAB_HOST', 'GITLAB_URL', 'CI_SERVER_URL'];

const forges = {
  github: {
    tokens: ['GH_TOKEN', 'GITHUB_TOKEN', 'GH_ENTERPRISE_TOKEN', 'GITHUB_ENTERPRISE_TOKEN'],
    hosts: /github|\.ghe\.com$/,
    servers: ['GH_HOST'],
    locate: async (dir, env) => (await import('./github/access.js')).locate(dir, env),
    open: async (site) => new (await import('./github/forge.js')).GitHubForge(site),
  },
  gitlab: {
    tokens: ['GITLAB_TOKEN', 'GITLAB_ACCESS_TOKEN'],
    hosts: /gitlab/,
    servers: GITLAB_SERVERS,
    probe: { path: '/api/v4/version', shows: /x-gitlab-meta/ },
    open: async (site) => new (await import('./gitlab/forge.js')).GitLabForge(site, GITLAB_SERVERS),
  },
  gitea: {
    tokens: ['GITEA_TOKEN', 'GITEA_SERVER_TOKEN'],
    hosts: /gitea|forgejo|^codeberg\.org$/,
    servers: ['GITEA_URL', 'GITEA_SERVER_URL'],
    probe: { path: '/api/v1/version', shows: /\{"version":|Only signed in user/ },
    open: async (site) => new (await import('./gitea/forge.js')).GiteaForge(site),
  },
} satisfies Record<string, ForgeEntry>;

const trackers = {
  linear: {
    tokens: ['LINEAR_API_KEY'],
    open: async ({ env }) => new (await import('./linear/issues.js')).LinearTracker(env),
  },
  jira: {
    tokens: ['JIRA_API_TOKEN'],
    open: async ({ env }) => new (await import('./jira/issues.js')).JiraTracker(env),
  },
} satisfies Record<string, Service<Tracker>>;

export type ForgeName = keyof typeof forges;
export type TrackerName = keyof typeof trackers;

export const FORGES: Record<ForgeName, ForgeEntry> = forges;
export const TRACKERS: Record<TrackerName, Service<Tracker>> = trackers;
export const FORGE_NAMES = Object.keys(FORGES) as ForgeName[];
export const TRACKER_NAMES = Object.keys(TRACKERS) as TrackerName[];

/** For a remote that nothing else claims, and for records from before there was a choice. */
export const DEFAULT_FORGE: ForgeName = 'github';

/** The variables that hold the token of any forge, or of that tracker. */
export const tokenVariables = (tracker: TrackerName | undefined): string[] =>
  [...Object.values(FORGES), ...(tracker ? [TRACKERS[tracker]] : [])].flatMap(({ tokens }) => tokens);
