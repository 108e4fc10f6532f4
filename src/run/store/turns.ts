import { makeSerial, type Serial } from '../../loop/serial.js';

const queues = new Map<string, Serial>();

/** Steps that change the same thing, a loop's state or a lane, take turns, also when a retry overlaps its first try. */
export function inTurn<T>(name: string, work: () => T | Promise<T>): Promise<T> {
  const serial = queues.get(name) ?? makeSerial();
  queues.set(name, serial);
  return serial(async () => work());
}
