// A run's pool, as its home sees it.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import * as z from 'zod/mini';
import type { Git } from '../../host/git/git.js';
import { pushRemote } from '../../host/git/repository.js';
import { shortHash } from '../../host/home.js';
import { readRecord, writeRecord } from '../../host/records.js';
import { RalphError } from '../../loop/errors.js';
import type { Key, Settings } from '../../settings/table.js';
import { limitsOf } from '../store/budget.js';
import { text } from '../store/fact-schemas.js';
import type { Run } from '../store/run.js';
import type { WorkDir } from '../workspace/work-dir.js';
import { projectSchema, type PoolProject } from './messages.js';
import { PoolRemote } from './remote.js';

const POOL_FILE = 'pool.json';

/** The home's settings that a host goes by. Its agent's program and its variables are its own. */
const SENT_SETTINGS = [
  'agent-cmd',
  'custom-agent-cmd',
  'limit-pattern',
  'sandbox',
  'setup',
  'teardown',
  'agent-timeout',
  'idle-timeout',
  'check-timeout',
  'check-slots',
  'keep-quota',
  'specs-dir',
  'stop-file',
  'no-commit-progress',
  'verbose',
  'pr',
  'follow',
  'merge',
  'tracker',
] as const satisfies Key[];

/** `url` may hold the home's login, and `project.remote` never does. */
const poolRecordSchema = z.object({ root: text, url: text, project: projectSchema });

export interface Pool {
  name: string;
  key: string;
  project: PoolProject;
  remote: PoolRemote;
}

export const savePool = (run: Run, record: z.infer<typeof poolRecordSchema>): void =>
  void writeRecord(run.path(POOL_FILE), record);

/** False until the baseline has been taken, which is always done at home. */
export const hasPool = (run: Run): boolean => limitsOf(run).pool !== undefined && existsSync(run.path(POOL_FILE));

/** Whether a call in this folder goes to a host. Work in the folder that has the branch stays at home. */
export const isForPool = (run: Run, { kind }: WorkDir): boolean =>
  (kind === 'lane' || kind === 'check') && hasPool(run);

export function poolOf(run: Run): Pool {
  const record = readRecord(run.path(POOL_FILE), poolRecordSchema);
  const settings = run.settings();
  const [name, key] = [settings.pool, settings['pool-key']];
  if (!record || !name || !key)
    throw new RalphError(`${run.path(POOL_FILE)} is damaged. Start again: the work is kept.`);
  const sent: Partial<Settings> = Object.fromEntries(SENT_SETTINGS.map((each) => [each, settings[each]]));
  const project = { ...record.project, settings: { ...sent, ...record.project.settings } };
  return { name, key, project, remote: new PoolRemote(run, { ...record, ref: run.ref, key }) };
}

/** As it is written in git's config, so that each machine applies its own `insteadOf`. Null without a remote. */
export async function remoteUrlOf(git: Git): Promise<string | null> {
  const name = await pushRemote(git.root);
  if (!name) return null;
  const read = async (key: string): Promise<string> => (await git.attempt(['config', `remote.${name}.${key}`])).stdout;
  const url = (await read('pushurl')) || (await read('url'));
  return /^[^/]+:/.test(url) ? url : resolve(git.root, url);
}

export const withoutLogin = (url: string): string =>
  url.replace(/^(https?:\/\/)[^/]*@/i, '$1').replace(/^([\w+]+:\/\/[^/:]*):[^/]*@/, '$1@');

export const hashOfTests = (names: string[]): string => shortHash(names.toSorted().join('\n'), 16);
