// The server and the worker, which are looked at and never started.
import { hostName, taskQueueOf } from '../../../host/home.js';
import { chooseServer } from '../../../runtime/binary.js';
import { databasePath, findDamage } from '../../../runtime/database.js';
import { isUp, pidOf, runtimePath, runtimeStatus } from '../../../runtime/state.js';
import { loopsOnLocalRuntime } from '../home.js';
import type { SessionOptions } from '../../cluster/session.js';
import { ok, problem, warning, type Finding } from './finding.js';

const BRING_UP = 'Run `ralph-client runtime up`.';

export function checkServerBinary(env: NodeJS.ProcessEnv): Finding[] {
  const server = chooseServer(env);
  if (server) return [ok(`${server.path}, server ${server.version ?? 'of unknown version'}`)];
  const remedy = 'The first start downloads it. To do that now, run `ralph-client runtime up`.';
  return [warning('The Temporal CLI is not installed yet.', remedy)];
}

export function checkRuntime(): Finding[] {
  const damage = findDamage();
  if (damage) return [problem(`${databasePath()} is damaged: ${damage}.`, `${BRING_UP} It moves the file away.`)];
  const { address, uiUrl, serverPid, workerPid } = runtimeStatus();
  if (isUp()) return [ok(`The server is at ${address} and the worker runs. Web UI: ${uiUrl}`)];
  if (serverPid && workerPid) return [warning('The worker is starting, or is from another install.', BRING_UP)];
  if (serverPid || workerPid || pidOf('server', 'keeper') || pidOf('worker', 'keeper')) {
    const part = serverPid ? 'worker' : 'server';
    return [problem(`The ${part} is not running.`, `${BRING_UP} Its log is ${runtimePath(`${part}.log`)}.`)];
  }
  const waiting = loopsOnLocalRuntime();
  if (waiting.length > 0) return [warning(`It is down, and these loops wait for it: ${waiting.join(', ')}.`, BRING_UP)];
  return [ok('It is down, and starts when a command needs it.')];
}

/** Only for options that name a cluster: with any other, opening a session would start the local runtime. */
export async function checkCluster(options: SessionOptions): Promise<Finding[]> {
  const session = await (await import('../../cluster/session.js')).Session.open(options);
  try {
    const { address, namespace } = session.target;
    const name = taskQueueOf(hostName());
    const { pollers } = await session.within(async ({ workflowService }) => {
      await workflowService.describeNamespace({ namespace });
      return workflowService.describeTaskQueue({ namespace, taskQueue: { name } });
    });
    const remedy = 'To run loops in folders on this machine, run `ralph-client worker` with the same address.';
    return [
      ok(`${address}, namespace ${namespace}`),
      pollers.length > 0 ? ok(`A worker has polled ${name} lately.`) : warning(`No worker polls ${name}.`, remedy),
    ];
  } finally {
    await session.close();
  }
}
