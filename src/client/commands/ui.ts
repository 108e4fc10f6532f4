import { UsageError } from '../../loop/errors.js';
import { findProject } from '../../service/projects/find.js';
import { loopHere } from '../../service/projects/names.js';
import { openInBrowser } from '../browser.js';
import { contextOf } from '../context.js';
import type { Invocation } from '../invocation.js';
import { print } from '../terminal.js';

export async function ui(invocation: Invocation): Promise<void> {
  const {
    args: [given],
    options,
    dir,
    env,
  } = invocation;
  const context = contextOf(invocation);
  const session = await context.connect(invocation);
  const name = given ? await findProject(context, given, { onCluster: true }) : loopHere(dir);
  const page = session.pageOf(name, options.url as string | undefined);
  if (!page) throw new UsageError("Give your cluster's Web UI with --url, as in --url http://localhost:8080.");
  print(page);
  openInBrowser(page, env);
}
