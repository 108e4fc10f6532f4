// The logs of Gitea Actions. The API lists a repository's runs only to its owners, and others need the web page.
import { RalphError } from '../../loop/errors.js';
import { ifRefused, Refusal } from '../refusal.js';
import type { GiteaApi } from './api.js';

type Listed = { id: number; html_url: string }[];

/** A status names its job by its web page, which counts runs and jobs in another way than the API does. */
async function pathInApi(api: GiteaApi, commit: string, page: string): Promise<string> {
  const runs = await api.get<{ workflow_runs: Listed }>(`actions/runs?head_sha=${commit}&limit=50`);
  const run = runs.workflow_runs.find(({ html_url }) => html_url.endsWith(page.replace(/\/jobs.*/, '')));
  const jobs = run ? await api.all(`actions/runs/${run.id}/jobs`, (all) => (all as { jobs: Listed }).jobs) : [];
  const found = jobs.find(({ html_url }) => html_url.endsWith(page));
  if (!found) throw new Refusal(`Gitea has no job at ${page}.`, 404);
  return `${api.repo}/actions/jobs/${found.id}/logs`;
}

/** `job` is the commit and the job's page. Each line of a log begins with its time. */
export async function logOf(api: GiteaApi, job: string): Promise<string> {
  const [commit = '', page = ''] = job.split(' ');
  const onTheWeb = `${api.repo.replace('repos', '../..')}${page}/logs`;
  const { text } = await api.http.send('GET', await pathInApi(api, commit, page).catch(ifRefused(onTheWeb, 403)));
  return text.replace(/^\d{4}-[\d-]+T[\d:.]+Z /gm, '');
}

/** Web pages take no token. */
export async function requireLogs(api: GiteaApi): Promise<void> {
  const { has_actions, private: isPrivate } = await api.repository();
  if (!has_actions || !isPrivate) return;
  const ran = await api.get<{ total_count: number }>('actions/tasks?limit=1').catch(ifRefused(null, 404));
  if (!ran?.total_count || (await api.get('actions/runs?limit=1').catch(ifRefused(null, 403)))) return;
  throw new RalphError(
    `Gitea gives the logs of a private repository's Actions only to its owners. Use the token of an owner of ${api.site.url}.`,
  );
}
