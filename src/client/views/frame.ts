// What the live view shows at one moment. Pure: the same picture and screen give the same rows.
import type { Verdict } from '../../loop/facts.js';
import { formatCost, formatDuration, formatUsd, oneLine, plural } from '../../loop/format.js';
import { isUsable } from '../../loop/pool.js';
import { countTokens } from '../../loop/spend.js';
import type { LoopStatus } from '../../loop/status.js';
import { describeTime } from '../../loop/time-spent.js';
import { describeBlocked } from '../../loop/task-words.js';
import { plain } from '../terminal.js';
import { cut, fit, flow, widthOf, type Row } from './cells.js';
import { BASELINE_TEXT, formatTokens, VERDICT_STYLES, waitText, type Line } from './status-text.js';
import type { LanePicture, Picture } from './run-watcher.js';

export interface Screen {
  columns: number;
  rows: number;
  nowMs: number;
  /** Null where no key can be read. `owns` is whether Ctrl+C stops the loop. */
  keys: { owns: boolean; asked: 'pause' | 'stop' | null } | null;
}

const MARKS: Record<Verdict, string> = {
  done: '✓',
  progress: '+',
  rejected: '✗',
  'no-change': '=',
  interrupted: '!',
  skipped: '-',
};
const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
export const TICK_MS = 200;
const WIDEST_BAR = 32;
const NARROWEST_BAR = 5;
const MOST_NOTICE_ROWS = 3;

const clean = (text: string): string => oneLine(plain(text));
const dotted = (...parts: (string | false | null)[]): string => parts.filter(Boolean).join(' · ');
const seconds = (ms: number): string => formatDuration(Math.max(0, Math.floor(ms / 1000) * 1000));

function titleRow({ project, phase, startedAt, recent }: LoopStatus, nowMs: number, cells: number): Row {
  const about = ` · ${dotted(phase, startedAt && seconds(nowMs - Date.parse(startedAt)))}`;
  const row: Row = [
    [cut(clean(project), Math.max(8, cells - about.length)), 'bold'],
    [about, 'dim'],
  ];
  const room = cells - widthOf(row) - 2;
  const marks = room > 0 ? recent.slice(-room) : [];
  if (marks.length === 0) return row;
  return [...row, ['  '], ...marks.map(({ verdict }): Line => [MARKS[verdict], VERDICT_STYLES[verdict]])];
}

function barRows({ status, leftMs }: Picture, cells: number): Row[] {
  const { tasks } = status;
  if (tasks.total === 0) return [];
  const count = `${tasks.done}/${tasks.total}`;
  const blocked = describeBlocked(status);
  // More digits would claim more than an estimate knows.
  const step = leftMs !== null && leftMs >= 90_000 ? 60_000 : 5000;
  const left = leftMs !== null && `${formatDuration(Math.ceil(leftMs / step) * step)} left`;
  const labels = [
    dotted(`${count} tasks`, ...blocked, left && `about ${left}`),
    dotted(count, ...blocked, left && `~${left}`),
  ];
  const label = labels.find((each) => cells - each.length > 2 * NARROWEST_BAR) ?? labels[1] ?? count;
  const width = Math.min(WIDEST_BAR, cells - label.length - 1);
  if (width < NARROWEST_BAR) return [[[label]]];
  const full = Math.floor((width * tasks.done) / tasks.total);
  return [[['█'.repeat(full), 'green'], ['░'.repeat(width - full), 'dim'], [` ${label}`]]];
}

function figureRows({ status, spend }: Picture, cells: number): Row[] {
  const { iterations, maxIterations, maxCostUsd } = status;
  const tokens = countTokens(spend.tokens);
  const capped = maxCostUsd > 0;
  const figures = [
    (capped || spend.costUsd > 0) && `${formatCost(spend)}${capped ? ` of ${formatUsd(maxCostUsd)}` : ''}`,
    tokens > 0 && formatTokens(tokens),
    `iterations ${iterations}${maxIterations > 0 ? `/${maxIterations}` : ''}`,
    ...(status.queue ? [`${status.queue.length} in the merge queue`] : []),
    ...(status.pool ? [plural(status.pool.hosts.filter(isUsable).length, 'host')] : []),
    ...(status.parallel > 1 ? describeTime(status.time, true) : []),
  ].filter((figure) => figure !== false);
  const style = capped && spend.costUsd >= 0.8 * maxCostUsd ? 'yellow' : undefined;
  return flow(figures, ' · ', cells).map((line) => [[line, style]]);
}

function laneRows(lane: LanePicture, spinner: string, cells: number): [Row, Row] {
  const lead = `${spinner} #${lane.iteration} `;
  const took = `${lane.elapsedMs === null ? '' : ` ${seconds(lane.elapsedMs)}`}${lane.host ? ` on ${clean(lane.host)}` : ''}`;
  const title = cut(clean(lane.title), Math.max(8, cells - lead.length - took.length));
  return [
    [
      [lead, 'cyan'],
      [title, 'bold'],
      [took, 'dim'],
    ],
    [[`    ${clean(lane.action)}`, 'dim']],
  ];
}

/** Each lane with its action if there is room, else without, else the first few. */
function workRows({ lanes, outage }: Picture, nowMs: number, cells: number, room: number): Row[] {
  const spinner = outage ? '?' : SPINNER.charAt(Math.floor(nowMs / TICK_MS) % SPINNER.length);
  const pairs = lanes.map((lane) => laneRows(lane, spinner, cells));
  if (2 * pairs.length <= room) return pairs.flat();
  const heads = pairs.map(([head]) => head);
  if (heads.length <= room || room < 2) return heads.slice(0, Math.max(0, room));
  return [...heads.slice(0, room - 1), [[`  and ${heads.length - room + 1} more`, 'dim']]];
}

function noticeOf({ status, outage }: Picture, { nowMs, keys }: Screen): string | null {
  const { state, wakeAt, reason, startedAt } = status;
  if (outage) return outage;
  if (!startedAt) return BASELINE_TEXT;
  if (state === 'paused' && keys) return 'Paused.';
  if (state === 'waiting' && wakeAt) {
    const wake = new Date(wakeAt);
    return `Going on in ${seconds(wake.getTime() - nowMs + 999)}, at ${wake.toTimeString().slice(0, 5)}: ${reason}`;
  }
  return waitText({ ...status, pending: state === 'running' ? (keys?.asked ?? status.pending) : null });
}

function keyRows({ state, wakeAt }: LoopStatus, { keys }: Screen, cells: number): Row[] {
  if (!keys) return [];
  const held = state === 'paused' || keys.asked === 'pause';
  const hints = [held ? 'r resume' : 'p pause', ...(wakeAt && !held ? ['r go on now'] : []), 's stop', 'd detach'];
  const all = keys.owns ? [...hints, 'ctrl+c stop now'] : hints;
  return flow(all, '  ', cells).map((line) => [[line, 'dim']]);
}

export function frame(picture: Picture, screen: Screen): Row[] {
  // A full last column wraps early in some terminals, and the cursor takes a row of its own.
  const [cells, height] = [Math.max(1, screen.columns - 1), Math.max(1, screen.rows - 1)];
  const { status, outage, lanes } = picture;
  const words = clean(noticeOf(picture, screen) ?? '')
    .split(' ')
    .filter(Boolean);
  const lines = flow(words, ' ', cells);
  const notice = [...lines.slice(0, MOST_NOTICE_ROWS - 1), lines.slice(MOST_NOTICE_ROWS - 1).join(' ')]
    .filter(Boolean)
    .map((line): Row => [[line, outage ? 'red' : 'yellow']]);

  // On a short screen, what comes first here gets the rows.
  let room = height;
  const take = (rows: Row[], spare = 0): Row[] => {
    const taken = rows.slice(0, Math.max(0, room - spare));
    room -= taken.length;
    return taken;
  };
  const forWork = Math.min(lanes.length, 1);
  const notices = take(notice);
  const bar = take(barRows(picture, cells));
  const figures = take(figureRows(picture, cells), forWork);
  const keys = take(keyRows(status, screen, cells), forWork);
  const work = take(workRows(picture, screen.nowMs, cells, room));
  const title = take([titleRow(status, screen.nowMs, cells)]);
  const gap = take([[]]);
  return [...gap, ...title, ...bar, ...figures, ...work, ...notices, ...keys].map((row) => fit(row, cells));
}
