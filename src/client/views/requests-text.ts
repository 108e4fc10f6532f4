import { clip, formatCost } from '../../loop/format.js';
import type { RequestRow } from '../../loop/request.js';
import { columns } from '../terminal.js';

export const requestStatusText = ({ state, reason }: RequestRow): string =>
  state === 'queued' ? `queued, waiting for ${reason}` : state;

export function requestsTable(requests: RequestRow[]): string {
  const rows = requests.map((row) => [
    row.name,
    row.project,
    row.state,
    row.run ? formatCost(row) : '',
    clip(row.state === 'queued' ? `Waits for ${row.reason}` : (row.pullRequest ?? row.title), 60),
  ]);
  return columns([['REQUEST', 'PROJECT', 'STATE', 'SPEND', ''], ...rows]);
}
