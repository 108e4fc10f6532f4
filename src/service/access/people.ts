// The people whom this home's owner has given a key.
import { randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import * as z from 'zod/mini';
import { listNames } from '../../host/files.js';
import { homeKey, homePath, shortHash } from '../../host/home.js';
import { readRecord, writeRecord } from '../../host/records.js';
import { UsageError } from '../../loop/errors.js';
import { OWNER, type Person } from '../../loop/roles.js';

const GIVEN_ROLES = ['view', 'decide'] as const;
const memberSchema = z.object({ name: z.string(), role: z.enum(GIVEN_ROLES), key: z.string(), addedAt: z.string() });
type Member = z.infer<typeof memberSchema>;

export interface KeyHolder extends Person {
  key: string;
}

/** A name goes into commits and reports. */
export const PERSON_NAME = /^[\p{L}\p{N}][\p{L}\p{M}\p{N} .@_'-]{0,59}$/u;

const foldedName = (name: string): string => name.trim().normalize().toLowerCase();
const pathOf = (name: string): string => homePath('access', `${shortHash(foldedName(name), 32)}.json`);

export function listMembers(): Member[] {
  const files = listNames(homePath('access')).filter((name) => name.endsWith('.json'));
  const members = files.flatMap((name) => readRecord(homePath('access', name), memberSchema) ?? []);
  return members.sort((a, b) => a.name.localeCompare(b.name));
}

/** Read anew for each request, so that a key stops working as it is removed. */
export const listKeyHolders = (): KeyHolder[] => [{ ...OWNER, key: homeKey() }, ...listMembers()];

export function addMember(given: string, givenRole: unknown): Member {
  const [name, role] = [given.trim().normalize(), GIVEN_ROLES.find((each) => each === givenRole)];
  if (!role) throw new UsageError('Give --role view, to read, or --role decide, to answer, retry, undo and land too.');
  if (!PERSON_NAME.test(name))
    throw new UsageError(
      `A name may have up to 60 letters, digits, spaces and . @ _ ' -, got ${JSON.stringify(given.slice(0, 80))}.`,
    );
  if (foldedName(name) === OWNER.name)
    throw new UsageError(`"${OWNER.name}" stands for this machine's own key. Choose another name.`);
  if (readRecord(pathOf(name), memberSchema))
    throw new UsageError(`${name} has a key already. For a new key or another role, remove that one first.`);
  return writeRecord(pathOf(name), {
    name,
    role,
    key: randomBytes(32).toString('hex'),
    addedAt: new Date().toISOString(),
  });
}

/** Null if nobody has that name. */
export function removeMember(name: string): Member | null {
  const member = readRecord(pathOf(name), memberSchema);
  rmSync(pathOf(name), { force: true });
  return member;
}
