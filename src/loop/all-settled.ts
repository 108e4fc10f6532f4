/** As `Promise.all`, but nothing is left running when one of them has thrown. */
export async function allSettled<T extends unknown[]>(promises: { [K in keyof T]: Promise<T[K]> }): Promise<T> {
  await Promise.allSettled(promises);
  return Promise.all(promises);
}
