// A loop's status in words, shared by `status`, `start` and `watch`.
import { describeEvidence } from '../../loop/evidence.js';
import type { IterationSummary, Verdict } from '../../loop/facts.js';
import { formatCost, formatDuration, formatTime, formatUsd, plural } from '../../loop/format.js';
import type { Outcome } from '../../loop/outcomes.js';
import { describeHealth, describeLoad, isUsable, type PoolHost } from '../../loop/pool.js';
import { isCurrent, type Quota } from '../../loop/quota.js';
import { countTokens } from '../../loop/spend.js';
import type { LoopStatus } from '../../loop/status.js';
import { describeBlocked, verdictWord } from '../../loop/task-words.js';
import { commandFor } from '../names.js';
import type { Style } from '../terminal.js';

export type Line = [text: string, style?: Style];

export const VERDICT_STYLES: Record<Verdict, Style> = {
  done: 'green',
  progress: 'cyan',
  rejected: 'red',
  'no-change': 'yellow',
  interrupted: 'yellow',
  skipped: 'dim',
};

export const BASELINE_TEXT = 'Reading the plan and running the checks for a baseline.';

export const outcomeStyle = (outcome: Outcome | null): Style =>
  outcome === 'complete' ? 'green' : outcome === 'failed' ? 'red' : 'yellow';

export const formatTokens = (count: number): string =>
  `${new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 }).format(count)} tokens`;

export function progressText(status: LoopStatus): string {
  const { tasks, iterations, maxCostUsd } = status;
  const cap = maxCostUsd > 0 ? ` of ${formatUsd(maxCostUsd)}` : '';
  const done = tasks.total > 0 && `${tasks.done}/${tasks.total} tasks done`;
  const spent = (iterations > 0 || status.costUsd > 0 || cap) && formatCost(status) + cap;
  return [done, ...describeBlocked(status), plural(iterations, 'iteration'), spent].filter(Boolean).join(', ');
}

export function quotaLines({ quota = [] }: { quota?: Quota[] }): Line[] {
  return quota
    .filter((each) => isCurrent(each, Date.now()))
    .map(({ agent, window, leftPercent, resetsAt, seenAt }): Line => {
      const age = formatDuration(Math.max(0, Date.now() - Date.parse(seenAt)));
      return [`${agent}'s ${window} window: ${leftPercent}% left ${age} ago, resets ${formatTime(resetsAt)}`];
    });
}

function hostLine(host: PoolHost): Line {
  const load = host.state === 'silent' ? '' : ` (${describeLoad(host)})`;
  return [
    `${host.name}${load}: ${describeHealth(host)}`,
    isUsable(host) && host.state !== 'limited' ? undefined : 'yellow',
  ];
}

export function poolLines({ pool }: LoopStatus): Line[] {
  if (!pool) return [];
  const hosts = pool.hosts.map(hostLine).map(([text, style]): Line => [`   ${text}`, style]);
  return [[`Pool ${pool.name}: ${plural(hosts.length, 'host')}`], ...hosts];
}

export function waitText({ workflowId, state, reason, wakeAt, pending }: LoopStatus): string | null {
  if (pending) return `It will ${pending} after this iteration.`;
  if (state === 'paused') return `Paused. Go on with \`${commandFor(workflowId, 'resume')}\`.`;
  if (state !== 'waiting') return null;
  // A reason is a sentence, or else the thing that is awaited.
  if (!wakeAt) return /\.(\s|$)/.test(reason ?? '') ? reason : `Waiting for ${reason}.`;
  const leftMs = Math.max(0, Date.parse(wakeAt) - Date.now());
  return `Waiting until ${formatTime(wakeAt)} (in ${formatDuration(leftMs)}): ${reason}`;
}

export function iterationLines(attempt: IterationSummary): Line[] {
  const { iteration, task, verdict, summary, notes, commit, evidence, call } = attempt;
  const head: Line = [
    `#${iteration} ${verdictWord(attempt)}${evidence ? ` (${evidence})` : ''}: ${task.title}. ${summary}${commit ? ` (${commit.slice(0, 7)})` : ''}`,
    VERDICT_STYLES[verdict],
  ];
  if (!call) return [head];
  const { read, created, edited } = call.files;
  const tokens = countTokens(call.tokens);
  // A zero from an agent that reports nothing is no measurement. What was written is known from the tree.
  const figures = [
    `files: ${read + call.toolCalls + tokens > 0 ? `${read} read, ` : ''}${created} created, ${edited} edited`,
    call.toolCalls > 0 && plural(call.toolCalls, 'tool call'),
    tokens > 0 && formatTokens(tokens),
    (tokens > 0 || call.costUsd > 0) && formatCost(call),
    formatDuration(call.durationMs),
    call.host && `on ${call.host}`,
  ].filter(Boolean);
  return [head, [`   ${figures.join(' · ')}`, 'dim'], ...notes.map((note): Line => [`   ! ${note}`, 'yellow'])];
}

export function askingLines({ question, approval }: LoopStatus): Line[] {
  return [
    ...(question ? [[`\n${question}\n`] as Line] : []),
    ...(approval ? [[`To approve: ${approval}`, 'bold'] as Line] : []),
  ];
}

export function questionLines({ workflowId, questions = [] }: LoopStatus): Line[] {
  return questions.flatMap(({ task, title, text, isStrict }): Line[] => {
    const command = isStrict
      ? commandFor(workflowId, 'retry', task, '--accept')
      : commandFor(workflowId, 'answer', '--task', task, 'TEXT');
    return [[`"${title}" ${isStrict ? 'is set aside' : 'asks'}: ${text}`, 'cyan'], [`   ${command}`]];
  });
}

export function howToReply({ workflowId, question, approval }: LoopStatus): string | null {
  const answer = question && `\`${commandFor(workflowId, 'answer', 'TEXT')}\`, or by saving SPECS_INTERVIEW.md`;
  if (approval)
    return `Approve with \`${commandFor(workflowId, 'approve')}\`${answer ? `. Ask for changes with ${answer}` : ''}.`;
  return answer && `Answer with ${answer}.`;
}

export const pullRequestLines = ({ pullRequest }: Pick<LoopStatus, 'pullRequest'>): Line[] =>
  pullRequest ? [[`Pull request: ${pullRequest}`]] : [];

export function outcomeLines(status: LoopStatus): Line[] {
  const { outcome, reason, warnings } = status;
  return [
    [`${outcome}: ${reason}`, outcomeStyle(outcome)],
    ...pullRequestLines(status),
    ...warnings.map((warning): Line => [`! ${warning}`, 'yellow']),
  ];
}

export const totalsLine = (status: LoopStatus): Line => [
  [describeEvidence(status), progressText(status)].filter(Boolean).join('; '),
];
