import { execa } from 'execa';
import { findProgram } from '../../host/install.js';
import { system } from '../../host/system.js';
import { UsageError } from '../../loop/errors.js';
import { findLoop } from '../../service/cluster/directory.js';
import type { Invocation } from '../invocation.js';
import { loopHere } from '../../service/projects/names.js';
import { openSession } from '../reach.js';
import { print } from '../terminal.js';

export async function ui(invocation: Invocation): Promise<void> {
  const { args, options, dir, env } = invocation;
  const session = await openSession(invocation);
  const name = args[0] ? await findLoop(session, args[0]) : loopHere(dir);
  const page = session.pageOf(name, options.url as string | undefined);
  if (!page) throw new UsageError("Give your cluster's Web UI with --url, as in --url http://localhost:8080.");
  print(page);
  const [program = '', ...leading] = system.opener;
  const opener = findProgram(program, env);
  if (opener && process.stdout.isTTY)
    execa(opener, [...leading, page], { detached: true, stdio: 'ignore', reject: false }).unref();
}
