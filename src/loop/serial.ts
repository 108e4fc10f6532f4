export type Serial = <T>(work: () => Promise<T>) => Promise<T>;

/** A queue that runs one piece of work at a time, in the order given. */
export function makeSerial(): Serial {
  let last: Promise<unknown> = Promise.resolve();
  return (work) => {
    const result = last.then(work);
    last = result.catch(() => {});
    return result;
  };
}
