// An iteration's output, byte for byte.
import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import { sizeOf } from '../../host/files.js';
import { callDirsOf } from '../store/calls.js';
import type { StoredIteration } from '../store/iterations.js';
import type { Reader } from './tail.js';

export interface RawChunk {
  stream: 'stdout' | 'stderr';
  bytes: Buffer;
}

const NEWLINE = Buffer.from('\n');

export function openRawLog({ dir }: StoredIteration): Reader<RawChunk> {
  const files = callDirsOf(dir).flatMap((folder) =>
    (['stdout', 'stderr'] as const).map((stream) => ({ stream, path: join(folder, stream), offset: 0 })),
  );
  /** By stream, the file whose last line is still open. The next call's output must not run on from it. */
  const midLine = new Map<RawChunk['stream'], string>();

  return async function* (record) {
    for (const file of files) {
      const { stream, path, offset } = file;
      const size = sizeOf(path);
      if (size <= offset) continue;
      if ((midLine.get(stream) ?? path) !== path) yield { stream, bytes: NEWLINE };
      for await (const bytes of createReadStream(path, { start: offset, end: size - 1 }) as AsyncIterable<Buffer>) {
        file.offset += bytes.length;
        if (bytes.at(-1) === NEWLINE[0]) midLine.delete(stream);
        else midLine.set(stream, path);
        yield { stream, bytes };
      }
    }
    if (record) for (const stream of midLine.keys()) yield { stream, bytes: NEWLINE };
  };
}
