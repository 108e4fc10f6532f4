import { statfsSync } from 'node:fs';
import { PassingTrouble } from '../loop/errors.js';
import { unlessMissing } from './files.js';

const LEAST_FREE_BYTES = 2 ** 20;

/** On a full disk any failure may be the disk's doing, so nobody is blamed until there is room again. */
export function requireDiskSpace(dirs: string[]): void {
  for (const dir of dirs) {
    const disk = unlessMissing(() => statfsSync(dir));
    if (disk && disk.blocks > 0 && disk.bavail * disk.bsize < LEAST_FREE_BYTES)
      throw new PassingTrouble(`The disk that holds ${dir} is full. The loop goes on once there is room.`);
  }
}
