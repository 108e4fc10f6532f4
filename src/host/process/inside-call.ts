import { CALL_VARIABLE } from './call-folder.js';
import { processHost } from './host.js';

function ancestorsOf(pid: number): number[] {
  const parents = new Map(processHost.list().map((info) => [info.pid, info.parent]));
  const found = new Set<number>();
  for (let each = parents.get(pid); each && !found.has(each); each = parents.get(each)) found.add(each);
  return [...found];
}

/** Whether a loop's agent or check started this process. Codex passes few variables on to its MCP servers, so the parents count too. */
export function isInsideCall(env: NodeJS.ProcessEnv): boolean {
  if (env[CALL_VARIABLE]) return true;
  const [, script = ''] = processHost.guardCommand('supervise', []);
  return processHost.detailsOf(ancestorsOf(process.pid)).some(({ commandLine }) => commandLine.includes(script));
}
