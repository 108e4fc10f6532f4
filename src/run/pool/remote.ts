// The project's remote, as the way by which commits and large parcels get from one machine of a pool to another.
import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import { Git } from '../../host/git/git.js';
import { commitTree } from '../../host/git/trees.js';
import { shortHash } from '../../host/home.js';
import type { Schema } from '../../host/records.js';
import { sealBytes, unsealBytes } from '../../host/seal.js';
import { messageOf, PassingTrouble, RalphError } from '../../loop/errors.js';
import type { RunRef } from '../../loop/facts.js';
import { isRefusal } from '../forge/remote.js';
import { isHalted } from '../store/halt.js';
import type { Run } from '../store/run.js';
import { inTurn } from '../store/turns.js';
import { OUR_IDENTITY } from '../workspace/identity.js';
import type { Parcel } from './messages.js';

/** Temporal warns of a payload of 512 KB, and a parcel is encoded twice on its way. */
const LARGEST_INLINE_BYTES = 128 * 1024;
const TIMEOUT_MS = 30 * 60_000;
const TIMEOUT_AFTER_STOP_MS = 20_000;
const PUSH = ['push', '--quiet', '--no-verify', '--no-follow-tags', '--no-signed', '--recurse-submodules=no'];
const FETCH = ['fetch', '--quiet', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules', '--no-auto-gc'];
/** Git also says "remote rejected" when the remote fails in the middle of a push. */
const BY_POLICY = /remote rejected.*(declined|deny|prohibited|violation|shallow)/;
const REFS_PER_PUSH = 100;
/** A host's clone keeps the last commit that it fetched, so that the next fetch brings only what is new. */
const FETCHED_REF = 'refs/ralph/fetched';

/** The temporary refs of all runs in one checkout start with this. */
export const poolRefsOf = (loop: string): string => `refs/ralph/pool/${shortHash(loop, 12)}/`;

export const poolRefOf = ({ loop, run }: RunRef, name: string): string => `${poolRefsOf(loop)}${run}/${name}`;

export const WORK_REF = 'work-';

interface Place {
  /** The run as its home knows it. */
  ref: RunRef;
  root: string;
  url: string;
  key: string;
}

export class PoolRemote {
  private readonly git: Git;

  constructor(
    run: Run,
    private readonly place: Place,
  ) {
    this.git = new Git(place.root, { ...run.forgeEnv, LC_ALL: 'C' }, (elapsedMs) =>
      elapsedMs > (isHalted(run) ? TIMEOUT_AFTER_STOP_MS : TIMEOUT_MS) ? 'the remote does not answer' : null,
    );
  }

  async push(commit: string, name = commit): Promise<void> {
    await this.talk([...PUSH, '--', this.place.url, `+${commit}:${poolRefOf(this.place.ref, name)}`]);
  }

  /** `isOwnClone` is false in a user's repository, which gets no ref. */
  async fetch(commit: string, name: string, isOwnClone: boolean): Promise<void> {
    if (!(await this.has(commit))) await this.fetchRef(poolRefOf(this.place.ref, name), isOwnClone);
  }

  async fetchRef(ref: string, isOwnClone: boolean): Promise<void> {
    const fetching = (): Promise<string> =>
      this.talk([...FETCH, '--', this.place.url, isOwnClone ? `+${ref}:${FETCHED_REF}` : ref]);
    await (isOwnClone ? inTurn(this.place.root, fetching) : fetching());
  }

  async list(prefix: string): Promise<{ ref: string; commit: string }[]> {
    const lines = (await this.talk(['ls-remote', '--', this.place.url, `${prefix}*`])).split('\n').filter(Boolean);
    return lines.map((line) => line.split('\t')).map(([commit = '', ref = '']) => ({ ref, commit }));
  }

  async remove(refs: string[]): Promise<void> {
    for (let from = 0; from < refs.length; from += REFS_PER_PUSH)
      await this.talk([...PUSH, '--delete', '--', this.place.url, ...refs.slice(from, from + REFS_PER_PUSH)]);
  }

  /** Throws unless this machine may push. A dry run signs in as a push does, and sends nothing. */
  async tryPush(): Promise<void> {
    await this.talk([...PUSH, '--dry-run', '--', this.place.url, `:${poolRefOf(this.place.ref, 'probe')}`]);
  }

  async pack(content: unknown): Promise<Parcel> {
    const input = sealBytes(this.place.key, await promisify(gzip)(JSON.stringify(content)));
    if (input.length <= LARGEST_INLINE_BYTES) return { inline: input.toString('base64') };
    const blob = await this.git.run(['hash-object', '-w', '--stdin'], { input });
    const tree = await this.git.run(['mktree'], { input: `100644 blob ${blob}\tsealed\n` });
    const commit = await commitTree(this.git, tree, [], 'A sealed parcel', { env: OUR_IDENTITY });
    await this.push(commit);
    return { commit };
  }

  async unpack<T>(parcel: Parcel, schema: Schema<T>): Promise<T> {
    if ('commit' in parcel) await this.fetch(parcel.commit, parcel.commit, false);
    const sealed =
      'commit' in parcel
        ? await this.git.bytes(['cat-file', 'blob', `${parcel.commit}:sealed`])
        : Buffer.from(parcel.inline, 'base64');
    return schema.parse(JSON.parse((await promisify(gunzip)(unsealBytes(this.place.key, sealed))).toString()));
  }

  /** With all that it needs: a fetch that was cut short may have left the commit alone. */
  private async has(commit: string): Promise<boolean> {
    return (await this.git.attempt(['rev-list', '--quiet', '--objects', commit, '--not', '--all'])).ok;
  }

  private async talk(args: string[]): Promise<string> {
    const { ok, stdout, stderr } = await this.git
      .attempt(args)
      .catch((error: unknown) => ({ ok: false, stdout: '', stderr: messageOf(error) }));
    if (ok) return stdout;
    const problem = `git ${args[0]} failed for the pool's remote: ${stderr}`;
    throw isRefusal(stderr) || BY_POLICY.test(stderr) ? new RalphError(problem) : new PassingTrouble(problem);
  }
}
