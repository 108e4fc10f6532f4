import type { Command } from 'commander';
import { UsageError } from '../../loop/errors.js';
import { outlineCommands } from '../completion/outline.js';
import { SCRIPTS } from '../completion/scripts.js';
import type { Invocation } from '../invocation.js';
import { print } from '../terminal.js';

export function completion({ args: [shell = ''] }: Invocation, program: Command): void {
  const shells = [...SCRIPTS.keys()];
  const script = SCRIPTS.get(shell);
  if (!script) throw new UsageError(`There is no completion for "${shell}". Name one of ${shells.join(', ')}.`);
  print(script(outlineCommands(program, shells)));
}
