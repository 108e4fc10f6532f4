// The address at which `ralph-client web` serves the page. It is saved, so that bookmarks, tunnels and notifications'
// links keep working.
import * as z from 'zod/mini';
import { homePath } from '../../host/home.js';
import { readRecord, writeRecord } from '../../host/records.js';
import { maybeText, number } from './fact-schemas.js';

const addressSchema = z.object({ port: number, tunnel: maybeText });
export type PageAddress = z.infer<typeof addressSchema>;

export const readPageAddress = (): PageAddress | null => readRecord(homePath('web', 'address.json'), addressSchema);
export const savePageAddress = (address: PageAddress): PageAddress =>
  writeRecord(homePath('web', 'address.json'), address);

/** The origin that reaches the page from the most places. */
export const widestOrigin = ({ port, tunnel }: PageAddress): string => tunnel ?? `http://127.0.0.1:${port}`;
