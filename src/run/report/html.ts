// The report as one page that needs no script, no other file and no network.
import { formatTime } from '../../loop/format.js';
import { verdictWord } from '../../loop/task-words.js';
import type { Artifact } from '../store/artifacts.js';
import { artifactsBlock } from './artifacts.js';
import { anchorOf, charts } from './charts.js';
import type { Report, ReportIteration, ReportTask } from './collect.js';
import { Markup, markup } from './markup.js';
import { STYLE } from './style.js';
import type { NextStep } from './next-steps.js';
import {
  attemptDetails,
  costTables,
  describeDecided,
  describeOpen,
  headline,
  quotesOf,
  shortReason,
  describeTaskState,
  titleOf,
  whereTimeWent,
} from './phrases.js';

const recovery = (command: string | null): Markup | null =>
  command ? markup`<p class="soft">Recover: <code class="command">${command}</code></p>` : null;

function attemptBlock(attempt: ReportIteration, task: ReportTask, pictures: Map<Artifact, string>): Markup {
  const { iteration, verdict, summary, commit, notes, recover } = attempt;
  return markup`<div class="attempt" id="${anchorOf(attempt)}">
<p>#${iteration} <span class="tag ${verdict}">${verdictWord(attempt)}</span> ${summary}</p>
<p class="soft">${commit && markup`<code>${commit.slice(0, 7)}</code> · `}${attemptDetails(attempt)}</p>
${quotesOf(attempt, task).map((quote) => markup`<p>${quote}</p>`)}${notes.map((note) => markup`<p>Note: ${note}</p>`)}${recovery(recover)}${artifactsBlock(attempt.artifacts, pictures)}
</div>`;
}

function taskCard(task: ReportTask, pictures: Map<Artifact, string>): Markup {
  return markup`<section class="card">
<h3>${titleOf(task)} <span class="soft">${describeTaskState(task)}</span></h3>
${task.why && markup`<p>Set aside: ${task.why}</p>`}${recovery(task.recover)}${task.iterations.map((attempt) => attemptBlock(attempt, task, pictures))}
</section>\n`;
}

function costs([title, [head = [], ...rows]]: [string, string[][]]): Markup {
  return markup`<h2>${title}</h2>
<div class="card"><table>
<tr>${head.map((cell) => markup`<th>${cell}</th>`)}</tr>
${rows.map((row) => markup`<tr>${row.map((cell) => markup`<td>${cell}</td>`)}</tr>`)}
</table></div>`;
}

const nextStepItem = ({ heading, command }: NextStep): Markup =>
  markup`<li>${heading}<br><code class="command">${command}</code></li>`;

const link = (url: string): Markup | string => (/^https?:\/\//.test(url) ? markup`<a href="${url}">${url}</a>` : url);

/** `pictures` come from `embedPictures`. */
export function reportHtml(report: Report, pictures = new Map<Artifact, string>()): string {
  const { project, outcome, run, startedAt, pullRequest, attention, work, notStarted, decisions, next = [] } = report;
  const reason = shortReason(report);
  const state = outcome ?? 'still running';
  return markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>${project}: ${state}</title>
<style>${new Markup(STYLE)}</style>
</head>
<body>
<h1>${project} <span class="tag ${state}">${state}</span></h1>
<p class="reason">${headline(report)}</p>
${reason && markup`<p>${reason}</p>`}
${pullRequest && markup`<p>Pull request: ${link(pullRequest)}</p>`}
<p class="soft">Run ${run}, started ${formatTime(startedAt)} (${Intl.DateTimeFormat().resolvedOptions().timeZone}). ${whereTimeWent(report)}</p>
${attention.length > 0 && markup`<h2>Needs your attention</h2><ul class="card attention">${attention.map((item) => markup`<li>${item}</li>`)}</ul>`}
${next.length > 0 && markup`<h2>What to do next</h2><ul class="card">${next.map(nextStepItem)}</ul>`}
${charts(report)}
${decisions.length > 0 && markup`<h2>Decisions</h2><ul class="card">${decisions.map((each) => markup`<li>${describeDecided(each)}</li>`)}</ul>`}
${work.length > 0 && markup`<h2>Tasks</h2>${work.map((task) => taskCard(task, pictures))}`}
${notStarted.length > 0 && markup`<h2>Open, and not started</h2><ul class="card">${notStarted.map((task) => markup`<li>${describeOpen(task)}</li>`)}</ul>`}
${costTables(report).map(costs)}
</body>
</html>
`.source;
}
