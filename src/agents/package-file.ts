import { fileURLToPath } from 'node:url';

/** A file that ships with the adapters. Source, compiled and bundled code all sit two folders below the package. */
export const packageFile = (path: string): string => fileURLToPath(new URL(`../../${path}`, import.meta.url));
