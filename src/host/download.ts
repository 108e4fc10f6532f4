import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream, rmSync } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Response } from 'undici';
import { fetchThroughProxy } from './http.js';

export interface Download {
  url: string;
  /** A list as sha256sum prints it, which must hold the file's hash. */
  checksumsUrl: string;
  path: string;
  env: NodeJS.ProcessEnv;
  onRetry: (error: unknown) => void;
}

const RETRY_DELAYS_MS = [250, 1000, 3000];

async function get(url: string, env: NodeJS.ProcessEnv): Promise<Response> {
  const response = await fetchThroughProxy(url, {}, env);
  if (response.ok) return response;
  await response.body?.cancel();
  throw new Error(`${url} answered ${response.status}`);
}

async function attempt({ url, checksumsUrl, path, env }: Download): Promise<void> {
  const checksums: string[] = (await (await get(checksumsUrl, env)).text()).match(/\b[\da-f]{64}\b/g) ?? [];
  await pipeline((await get(url, env)).body ?? [], createWriteStream(path));
  const hash = createHash('sha256');
  await pipeline(createReadStream(path), hash);
  if (!checksums.includes(hash.digest('hex'))) throw new Error(`The checksum of ${url} is not in ${checksumsUrl}`);
}

/** Leaves the file only if it is whole and the one that was published. */
export async function downloadChecked(download: Download): Promise<void> {
  for (let retries = 0; ; await sleep(RETRY_DELAYS_MS[retries++])) {
    try {
      return await attempt(download);
    } catch (error) {
      rmSync(download.path, { force: true });
      if (retries === RETRY_DELAYS_MS.length) throw error;
      download.onRetry(error);
    }
  }
}
