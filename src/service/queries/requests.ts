import { Git } from '../../host/git/git.js';
import type { RequestRow } from '../../loop/request.js';
import { requestStatusWithGit } from '../../run/requests/request-branch.js';
import { listRequests, readRequest } from '../../run/requests/request-record.js';
import { rowOf } from '../../run/requests/request-status.js';
import type { Input } from '../catalogue.js';
import type { Context } from '../context.js';

/** Oldest first: of all projects, of the one that is named, or the one request that is. */
export async function requests(_context: Context, { loop }: Input<'requests'>): Promise<{ requests: RequestRow[] }> {
  const named = loop && readRequest(loop);
  const rows = (named ? [named] : listRequests(loop)).map(async (request) =>
    rowOf(request, await requestStatusWithGit(new Git(request.asked.dir, process.env), request)),
  );
  return { requests: await Promise.all(rows) };
}
