// The server's SQLite file: which server made it, and whether it is whole.
import { existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { retryWhileBusy } from '../host/busy-files.js';
import * as z from 'zod/mini';
import { makePrivateDir, readSlice, sizeOf } from '../host/files.js';
import { readRecord, writeRecord } from '../host/records.js';
import { pidOf, runtimePath } from './state.js';

/** A Temporal CLI. */
export interface Server {
  path: string;
  /** Of the server inside it, as `1.31`. Null if it does not say. */
  version: string | null;
}

const FILE = 'temporal.db';
const MAKER_FILE = 'server.json';
const LOG_FILE = 'server.log';
const HEADER_BYTES = 100;
/** The schema is written first, so it lies at the start of the file or of its write-ahead log. */
const SCHEMA_BYTES = 8 * 2 ** 20;
const COMPLAINT = /database disk image is malformed|malformed database schema|file is not a database/;

export const databasePath = (): string => runtimePath(FILE);

/** Null without a database, and for one from a release that kept no such record. */
export const readMaker = (): Server | null =>
  existsSync(databasePath())
    ? readRecord(runtimePath(MAKER_FILE), z.object({ path: z.string(), version: z.nullable(z.string()) }))
    : null;

export function recordMaker(server: Server): void {
  if (server.version) writeRecord(runtimePath(MAKER_FILE), server);
}

/** Nothing that was said or logged of an earlier database may be taken for the next one's. */
export function beginDatabase(server: Server): void {
  for (const name of [`${FILE}-wal`, `${FILE}-shm`, LOG_FILE, MAKER_FILE]) rmSync(runtimePath(name), { force: true });
  recordMaker(server);
}

export const hasTable = (name: string): boolean =>
  ['', '-wal'].some((suffix) => readSlice(databasePath() + suffix, 0, SCHEMA_BYTES, 'latin1').includes(name));

function findDamageInHeader(): string | null {
  const header = Buffer.from(readSlice(databasePath(), 0, HEADER_BYTES, 'hex'), 'hex');
  if (header.length < HEADER_BYTES || !header.toString('latin1').startsWith('SQLite format 3\0'))
    return 'it is empty, or no SQLite file';
  // Pages that the file lacks may be in the write-ahead log.
  const isCut = sizeOf(databasePath()) < header.readUInt16BE(16) * header.readUInt32BE(28);
  return isCut && sizeOf(`${databasePath()}-wal`) === 0 ? 'its end is missing' : null;
}

/** What is wrong with the database, by its header or in the server's own words. */
export function findDamage(): string | null {
  if (!existsSync(databasePath())) return null;
  const log = readSlice(runtimePath(LOG_FILE), -20_000);
  // A server misses no table in a file that it made itself, unless the making was cut short.
  const complaint = COMPLAINT.exec(log) ?? (log && readMaker() ? /no such table: \w+/.exec(log) : null);
  // A running server may be in the middle of writing the header.
  return complaint?.[0] ?? (pidOf('server', 'keeper') || pidOf('server') ? null : findDamageInHeader());
}

/** Moves the database of a stopped server away, and returns what to tell the user. */
export function setAsideDatabase(damage: string): string {
  const dir = makePrivateDir(runtimePath(`${FILE}.damaged-${Date.now()}`));
  for (const name of [`${FILE}-wal`, `${FILE}-shm`, FILE, LOG_FILE].filter((each) => existsSync(runtimePath(each))))
    retryWhileBusy(() => renameSync(runtimePath(name), join(dir, name)));
  return [
    `Temporal's database is damaged (${damage}), so it was moved to ${dir} and a new one is made.`,
    'Commits, unfinished work and ledgers are kept. Start again any loop that was running, and create schedules again.',
  ].join('\n');
}
