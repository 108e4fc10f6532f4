/** Text as one word of a POSIX shell. */
export const shellQuote = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;

/** The same for a person to read: quoted only where it must be. */
export const shellWord = (text: string): string => (/^[\p{L}\p{N}_./:=,@+-]+$/u.test(text) ? text : shellQuote(text));
