// The report page's timeline and charts, which share one time axis.
import { formatDuration, formatTime, formatUsd } from '../../loop/format.js';
import { addUsd } from '../../loop/spend.js';
import { verdictWord } from '../../loop/task-words.js';
import type { Report, ReportIteration } from './collect.js';
import { markup, type Markup } from './markup.js';
import { tookMs } from './phrases.js';

/** Where a moment lies on the axis, in percent. */
type Scale = (time: string) => number;

const AXIS_STOPS = [0, 0.25, 0.5, 0.75, 1];
/** A narrower bar, in percent, has no room for its number. */
const LABELLED_WIDTH = 3.5;
const DAY_MS = 24 * 3600_000;

const round = (value: number): number => Math.round(value * 100) / 100;

export const anchorOf = ({ phase, seq }: ReportIteration): string => `${phase}-${seq}`;

const track = (label: Markup | string, content: Markup): Markup =>
  markup`<div class="track"><div class="label">${label}</div>${content}</div>\n`;

function queuedPart(iteration: ReportIteration): Markup | null {
  const share = iteration.lane === null ? 0 : iteration.time.landingMs / Math.max(1, tookMs(iteration));
  return share > 0 ? markup`<i style="width:${round(100 * Math.min(1, share))}%"></i>` : null;
}

function lanes(iterations: ReportIteration[], x: Scale): Markup[] {
  const used = [...new Set(iterations.map(({ lane }) => lane))].sort((a, b) => (a ?? -1) - (b ?? -1));
  return used.map((lane) => {
    const bars = iterations
      .filter((each) => each.lane === lane)
      .map((each) => {
        const [left, width] = [x(each.startedAt), round(x(each.endedAt) - x(each.startedAt))];
        const title = `#${each.iteration} ${each.task}: ${verdictWord(each)}, ${formatDuration(tookMs(each))}`;
        return markup`<a class="bar ${each.verdict}" href="#${anchorOf(each)}" title="${title}" aria-label="${title}" style="left:${left}%;width:${width}%">${width >= LABELLED_WIDTH && each.iteration}${queuedPart(each)}</a>`;
      });
    return track(lane === null ? 'Checkout' : `Lane ${lane + 1}`, markup`<div class="lane">${bars}</div>`);
  });
}

function steps(name: string, shown: string, first: number, points: [x: number, value: number][], top: number): Markup {
  const y = (value: number): number => round(100 - (98 * value) / top);
  const line = `M0 ${y(first)}${points.map(([x, value]) => `H${x}V${y(value)}`).join('')}H100`;
  return track(
    markup`${name}<b>${shown}</b>`,
    markup`<svg viewBox="0 0 100 100" preserveAspectRatio="none" role="img" aria-label="${name} over time, ending at ${shown}"><path class="area" d="${line}V100H0Z"/><path class="line" d="${line}"/></svg>`,
  );
}

function spendChart(report: Report, iterations: ReportIteration[], x: Scale): Markup | null {
  if (report.costUsd === 0) return null;
  let spentUsd = report.carriedUsd;
  const points = iterations.map((each): [number, number] => [
    x(each.endedAt),
    (spentUsd = addUsd(spentUsd, each.costUsd)),
  ]);
  return steps('Spend', formatUsd(report.costUsd), report.carriedUsd, points, report.costUsd);
}

function tasksChart({ tasks }: Report, iterations: ReportIteration[], x: Scale): Markup | null {
  const [first] = iterations;
  if (tasks.total === 0 || !first) return null;
  const before = Math.max(0, first.tasksDone - Number(first.verdict === 'done'));
  const points = iterations.map((each): [number, number] => [x(each.endedAt), each.tasksDone]);
  const top = points.reduce((most, [, done]) => Math.max(most, done), tasks.total);
  return steps('Tasks done', `${tasks.done} of ${tasks.total}`, before, points, top);
}

export function charts(report: Report): Markup | null {
  const iterations = report.work.flatMap((task) => task.iterations).sort((a, b) => a.endedAt.localeCompare(b.endedAt));
  if (iterations.length === 0) return null;
  const [startMs, spanMs] = [Date.parse(report.startedAt), Math.max(1, tookMs(report))];
  const x: Scale = (time) => round(Math.min(100, Math.max(0, (100 * (Date.parse(time) - startMs)) / spanMs)));
  const [from, to] = spanMs > DAY_MS ? [5, 16] : [11, spanMs > 600_000 ? 16 : 19];
  const stops = AXIS_STOPS.map((share) => markup`<span>${formatTime(startMs + share * spanMs).slice(from, to)}</span>`);
  const verdicts = [...new Map(iterations.map((each) => [verdictWord(each), each.verdict]))];
  return markup`<h2>Timeline</h2>
<div class="card">
${[lanes(iterations, x), tasksChart(report, iterations, x), spendChart(report, iterations, x)]}
${track('', markup`<div class="axis">${stops}</div>`)}
<p class="legend">${verdicts.map(([word, verdict]) => markup`<span class="tag ${verdict}">${word}</span> `)}${iterations.some(queuedPart) && markup`<span class="soft">Pale: in the merge queue</span>`}</p>
</div>`;
}
