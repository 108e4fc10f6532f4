// `add` and `drop`.
import { commandLine } from '../../loop/command-line.js';
import { UsageError } from '../../loop/errors.js';
import { LOOP_NAME } from '../../host/home.js';
import { requestNamed } from '../../service/projects/names.js';
import { unusedVariables } from '../../settings/resolve.js';
import { loopIn, serviceOf } from '../context.js';
import type { Invocation } from '../invocation.js';
import { atOnceIn } from '../option-values.js';
import { readStdin } from '../stdin.js';
import { print, printJson, say } from '../terminal.js';
import { requestStatusText } from '../views/requests-text.js';

const MOST_STDIN_BYTES = 2 ** 20;

export async function add(invocation: Invocation): Promise<void> {
  const { args, options, flags, dir, env } = invocation;
  const { file, after, at } = options as Record<string, string | undefined>;
  const empty = Object.entries({ file, after }).find(([, value]) => value === '');
  if (empty) throw new UsageError(`--${empty[0]} is empty.`);
  for (const line of unusedVariables(dir, env)) say(line, 'yellow');
  const added = await serviceOf(invocation).add({
    loop: loopIn(invocation),
    text: args.join(' ') === '-' ? await readStdin('request', MOST_STDIN_BYTES) : args.join(' '),
    file,
    after,
    at,
    atOnce: atOnceIn(options),
    settings: flags,
  });
  const { name, isNew, intro } = added;
  for (const line of intro) say(line);
  say(
    isNew
      ? `Added ${name}: ${requestStatusText(added)}.`
      : `That was added before, as ${name}, and keeps its settings.`,
    'bold',
  );
  say(`Follow it with \`${commandLine('watch', name)}\`, or find it later in \`ralph-client inbox\`.`, 'dim');
  if (options.json) printJson(added);
  else print(name);
}

export async function drop(invocation: Invocation): Promise<void> {
  const [name = ''] = invocation.args;
  // Only a whole name will do, since the start of one could be that of another.
  const loop = requestNamed(name) ?? (LOOP_NAME.test(name) ? name : null);
  if (!loop) throw new UsageError(`There is no request "${name}". \`ralph-client list\` shows them.`);
  const dropped = await serviceOf(invocation).drop({ loop, version: invocation.version });
  if (invocation.options.json) printJson(dropped);
  else print(dropped.message);
}
