// Requests in a test's project. It looks through the library, which costs far less than a command.
import type { RequestRow, RequestState, Service } from '../../src/client/index.js';
import type { Project } from './project.js';
import { until } from './scratch.js';

export async function withService<T>(project: Project, use: (service: Service) => Promise<T>): Promise<T> {
  const { openService } = await import('../../src/client/index.js');
  process.env.RALPH_HOME = project.machine.home;
  const service = openService({ dir: project.dir, env: { ...project.machine.env, ...project.env } });
  return use(service).finally(() => service.close());
}

export const requestOf = async (project: Project, name: string): Promise<RequestRow> =>
  (await withService(project, (service) => service.requests({ loop: name }))).requests[0]!;

/** Fails at once if the request comes to rest in another state. */
export async function reaches(project: Project, name: string, state: RequestState): Promise<RequestRow> {
  const row = await until(async () => {
    const now = await requestOf(project, name);
    return now.state === state || now.outcome ? now : null;
  });
  if (row.state !== state) throw new Error(`${name} is ${row.state}, and not ${state}: ${row.reason}`);
  return row;
}

export const itemOf = async (project: Project, name: string) =>
  (await withService(project, (service) => service.inbox())).items.find(({ request }) => request === name);
