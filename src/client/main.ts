import { CommanderError } from 'commander';
import { isOlder, leastNode } from '../host/package.js';
import { messageOf, RalphError } from '../loop/errors.js';
import { EXIT_CODES, EXIT_USAGE } from '../loop/outcomes.js';
import { buildProgram, helpSizeFor, withCommand } from './program.js';
import { say } from './terminal.js';

function explain(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT_USAGE;
  // By name, because the worker's code is not part of this bundle and has classes of its own.
  const { name, stack } = error instanceof Error ? error : new Error(String(error));
  const expected = error instanceof RalphError || name === 'RalphError' || name === 'UsageError';
  say(`error: ${expected ? (error as Error).message : messageOf(error)}`, 'red');
  if (!expected && process.env.RALPH_DEBUG && stack) say(stack);
  return name === 'UsageError' ? EXIT_USAGE : EXIT_CODES.failed;
}

for (const stream of [process.stdout, process.stderr]) {
  // A reader that has had enough, as `head` has, is no error.
  stream.on('error', () => process.exit());
}

if (isOlder(process.versions.node, leastNode())) {
  say(`error: Node ${process.versions.node} is too old. Install Node ${leastNode()} or later.`, 'red');
  process.exit(EXIT_CODES.failed);
}

let exitCode = 0;
const typed = process.argv.slice(2);
const program = buildProgram(async (handler, invocation) => {
  const { canonicalPath } = await import('../host/paths.js');
  exitCode = (await handler({ ...invocation, dir: canonicalPath(invocation.dir) })) ?? 0;
}, helpSizeFor(typed));
await withCommand(program, typed)
  .then((args) => program.parseAsync(args, { from: 'user' }))
  .catch((error: unknown) => {
    exitCode = explain(error);
  });
// Open connections would keep the process alive, so it ends once its output is written.
await Promise.all(
  [process.stdout, process.stderr].map((stream) => new Promise((resolve) => stream.write('', resolve))),
);
process.exit(exitCode);
