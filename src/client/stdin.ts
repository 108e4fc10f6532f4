import { text } from 'node:stream/consumers';
import { UsageError } from '../loop/errors.js';

/** `what` names the text in an error. */
export function readStdin(what: string, maxBytes: number): Promise<string> {
  async function* limited(): AsyncGenerator<Buffer> {
    let bytes = 0;
    for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
      if ((bytes += chunk.length) > maxBytes)
        throw new UsageError(`The ${what} on stdin is larger than the limit of ${maxBytes / 2 ** 20} MB.`);
      yield chunk;
    }
  }
  return text(limited());
}
