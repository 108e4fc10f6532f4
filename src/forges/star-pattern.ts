import { escapeRegExp } from '../loop/format.js';

/** A branch rule names branches and checks by patterns in which `*` stands for any text. */
export const matchesStarPattern = (pattern: string, name: string): boolean =>
  new RegExp(`^${pattern.split('*').map(escapeRegExp).join('.*')}$`).test(name);
