// Commands for a person to copy.
import { shellWord } from './shell-words.js';

export const commandLine = (...words: string[]): string => ['ralph-client', ...words.map(shellWord)].join(' ');

/** The part of a loop's name that `--loop` takes for it, unless two projects share it. */
export const projectOf = (loop: string): string => loop.replace(/-[^-]*@.*$/, '');
