// Commands for a person to copy.
import { shellWord } from './shell-words.js';

export const commandLine = (...words: string[]): string => ['ralph-client', ...words.map(shellWord)].join(' ');

/** The part of a loop's name that `--loop` takes for it, unless two projects share it. */
export const projectOf = (loop: string): string => loop.replace(/-[^-]*@.*$/, '');

/** The rest of the name, which all the loops of one folder share. */
export const folderPartOf = (loop: string): string => loop.slice(projectOf(loop).length);

/** A loop's name ends in the name of its machine's home. */
export const hostOf = (loop: string): string => loop.slice(loop.indexOf('@') + 1);

/** `plan-build` is for runs that nobody watches: it has no interview and asks for no approval. */
export const PHASE_WORDS = ['specs', 'plan', 'build', 'all', 'plan-build'];
