// The browsers that are signed in to the page. Each has a token of its own, of which only a hash is kept.
import { randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import * as z from 'zod/mini';
import { listNames } from '../../host/files.js';
import { homePath, shortHash } from '../../host/home.js';
import { readRecord, writeRecord } from '../../host/records.js';
import { clip, oneLine } from '../../loop/format.js';
import type { Person } from '../../loop/roles.js';
import { listKeyHolders } from './people.js';

/** It is tied to its person's key, and ends with that key. */
const storedSchema = z.object({ keyHash: z.string(), label: z.string(), addedAt: z.string() });

export interface Device {
  id: string;
  person: Person;
  label: string;
  addedAt: string;
}

const ID_CHARS = 8;

export const hashOf = (secret: string): string => shortHash(secret.trim(), 64);

const folder = (): string => homePath('web', 'devices');
const pathOf = (tokenHash: string): string => homePath('web', 'devices', `${tokenHash}.json`);
const tokenHashes = (): string[] => listNames(folder()).flatMap((name) => /^(\w+)\.json$/.exec(name)?.[1] ?? []);

function holderOf(keyHash: string): Person | null {
  const holder = listKeyHolders().find(({ key }) => hashOf(key) === keyHash);
  return holder ? { name: holder.name, role: holder.role } : null;
}

function readDevice(tokenHash: string): (Device & { keyHash: string }) | null {
  const stored = readRecord(pathOf(tokenHash), storedSchema);
  const person = stored && holderOf(stored.keyHash);
  return stored && person && { ...stored, id: tokenHash.slice(0, ID_CHARS), person };
}

export const findDevice = (token: string): (Device & { keyHash: string }) | null => readDevice(hashOf(token));

export function listDevices(): Device[] {
  return tokenHashes()
    .flatMap((hash) => readDevice(hash) ?? [])
    .map(({ id, person, label, addedAt }) => ({ id, person, label, addedAt }))
    .sort((a, b) => a.addedAt.localeCompare(b.addedAt));
}

/** Gives the new token, or null if nobody has that key. */
export function addDevice(keyHash: string, label: string): string | null {
  if (!holderOf(keyHash)) return null;
  const token = randomBytes(32).toString('base64url');
  writeRecord(pathOf(hashOf(token)), { keyHash, label: clip(oneLine(label), 60), addedAt: new Date().toISOString() });
  return token;
}

/** Returns whether there was such a device. */
export function removeDevice(id: string): boolean {
  const hashes = tokenHashes().filter((hash) => hash.slice(0, ID_CHARS) === id);
  for (const hash of hashes) rmSync(pathOf(hash), { force: true });
  return hashes.length > 0;
}
