import { homeKey } from '../../host/home.js';
import { runtimeDown, runtimeUp } from '../../runtime/control.js';
import { runtimeStatus } from '../../runtime/state.js';
import { loopsOnLocalRuntime } from '../../service/local/home.js';
import type { Invocation } from '../invocation.js';
import { columns, print, printJson, say } from '../terminal.js';

export function status({ options }: Invocation): void {
  const found = runtimeStatus();
  const { address, uiUrl, serverPid, workerPid } = found;
  if (options.json) return printJson(found);
  if (!serverPid && !workerPid) return print('The local runtime is down.');
  const part = (pid: number | null): string => (pid ? `pid ${pid}` : 'down');
  print(
    columns([
      ['Address', address ?? ''],
      ['Web UI', uiUrl ?? ''],
      ['Server', part(serverPid)],
      ['Worker', part(workerPid)],
    ]),
  );
}

export async function up(invocation: Invocation): Promise<void> {
  await runtimeUp(invocation.env, say);
  status(invocation);
}

export async function down(invocation: Invocation): Promise<void> {
  await runtimeDown();
  for (const loop of loopsOnLocalRuntime()) {
    say(`${loop} goes on when the runtime is back. An agent call that is running now runs to its end.`, 'yellow');
  }
  status(invocation);
}

export function key({ options }: Invocation): void {
  if (options.json) printJson({ key: homeKey() });
  else print(homeKey());
}
