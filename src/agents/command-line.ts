import { RalphError } from '../loop/errors.js';

/** Linux refuses an argument of 128 KiB, counting its terminator. */
const MAX_ARGUMENT_BYTES = 128 * 1024 - 1;

/** A flag with its value, or nothing when there is no value. */
export function option(flag: string, value: string | undefined): string[] {
  return value ? [flag, value] : [];
}

export function fitsInArgument(text: string): boolean {
  return Buffer.byteLength(text) <= MAX_ARGUMENT_BYTES;
}

/** The prompt as one argument, after `prefix`. */
export function promptArgument(prompt: string, prefix = ''): string {
  // No argument can hold a NUL, and quoted test output sometimes does.
  const argument = prefix + prompt.replaceAll('\0', '');
  if (fitsInArgument(argument)) return argument;
  const bytes = Buffer.byteLength(argument);
  throw new RalphError(
    `The prompt is ${Math.ceil(bytes / 1024)} KB, too big to pass as one argument (the limit is just under 128 KB). ` +
      'Shorten the prompt, or use an agent command that reads it from stdin.',
  );
}

/** The user's shell line, with arguments. */
export function shellCommand(line: string, args: string[]): string[] {
  // Arguments reach the command as "$@", so the shell never reads them as code.
  const placesThem = /\$\{?[1@]/.test(line.replace(/'[^']*'/g, ''));
  const script = args.length === 0 || placesThem ? line : `${line.trimEnd()} "$@"`;
  return ['/bin/sh', '-c', script, ...(args.length > 0 ? ['sh', ...args] : [])];
}

/** A command with a line of shell to prepare for it. The line has `path` as `$0`. */
export function preparedBy(line: string, path: string, argv: string[]): string[] {
  return ['/bin/sh', '-c', `${line}; exec "$@"`, path, ...argv];
}

/** Quoted text, an escape, a redirection such as `2>&1`, or any character that does not separate commands. */
const SIMPLE_COMMAND = /(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[<>]&|&>|[^;&|\n])+/gs;

/** The distinct simple commands in some shell lines: CLIs approve each side of `a && b` on its own. */
export function simpleCommands(lines: string[]): string[] {
  const commands = lines.flatMap((line) => line.match(SIMPLE_COMMAND) ?? []).map((command) => command.trim());
  return [...new Set(commands.filter(Boolean))];
}
