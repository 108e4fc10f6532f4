// Takes the place of an Actions runner: it fetches a job from Gitea and reports it as failed, without running it.
import { until } from '../../../support/scratch.js';
import type { Gitea } from './server.js';

export async function failNextJob(gitea: Gitea, log: string): Promise<void> {
  const login: Record<string, string> = {};
  const call = async (method: string, body: object) => {
    const init = {
      method: 'POST',
      headers: { ...login, 'content-type': 'application/json' },
      body: JSON.stringify(body),
    };
    const response = await fetch(`${gitea.origin}/api/actions/runner.v1.RunnerService/${method}`, init);
    if (!response.ok) throw new Error(`${method}: ${await response.text()}`);
    return response.json();
  };
  const { token } = await gitea.ask('site', 'POST', 'admin/actions/runners/registration-token');
  const { runner } = await call('Register', { name: 'test', token, labels: ['linux'] });
  Object.assign(login, { 'x-runner-uuid': runner.uuid, 'x-runner-token': runner.token });
  const { id } = await until(async () => (await call('FetchTask', {})).task);
  const time = new Date().toISOString();
  await call('UpdateLog', { taskId: id, index: 0, rows: [{ time, content: log }], noMore: true });
  await call('UpdateTask', { state: { id, result: 'RESULT_FAILURE', stoppedAt: time } });
}
