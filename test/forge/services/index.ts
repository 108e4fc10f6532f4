// The services that the contract tests run against. Each call makes a new repository, or a new workspace.
import type { ForgeWorld, TrackerWorld } from './world.js';

export const FORGE_WORLDS: Record<string, () => Promise<ForgeWorld>> = {
  github: async () => (await import('./github/world.js')).gitHubWorld(),
  gitea: async () => (await import('./gitea/world.js')).giteaWorld(),
  gitlab: async () => (await import('./gitlab/world.js')).gitLabWorld(),
};

export const TRACKER_WORLDS: Record<string, () => Promise<TrackerWorld>> = {
  linear: async () => (await import('./linear/world.js')).linearWorld(),
  jira: async () => (await import('./jira/world.js')).jiraWorld(),
};
