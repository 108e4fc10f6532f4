// Where a request or a project's loop stands, in the few fields that a model needs.
import * as z from 'zod';
import { commandLine, projectOf } from '../loop/command-line.js';
import { describeEvidence } from '../loop/evidence.js';
import { clip } from '../loop/format.js';
import { isUnderWay, REQUEST_STATES, type RequestRow, type RequestState } from '../loop/request.js';
import type { LoopStatus } from '../loop/status.js';
import { findProject } from '../service/projects/find.js';
import type { Caller } from './tool.js';

const QUESTION_CHARS = 4000;

export const dirField = z
  .string()
  .optional()
  .describe("The project's folder, as an absolute path. By default the one that this server was started in.");

export const nameField = z
  .string()
  .min(1)
  .describe('The name that add returned, or the name of a project for its own loop.');

export const workStatusSchema = z.object({
  name: z.string(),
  state: z.enum([...REQUEST_STATES, 'waiting', 'paused', 'ended']),
  isUnderWay: z.boolean().describe('True while it goes on by itself.'),
  detail: z.string().optional().describe('What it is doing or waiting for, or why it ended.'),
  question: z.string().optional(),
  progress: z.string().optional(),
  costUsd: z.number(),
  pullRequest: z.string().optional(),
  next: z.string().optional().describe('What to do now.'),
});
export type WorkStatus = z.infer<typeof workStatusSchema>;

function nextStep({ name, state }: RequestRow): string | undefined {
  const [land, retry, drop] = ['land', 'retry', 'drop'].map((verb) => `\`${commandLine(verb, name)}\``);
  const steps: Partial<Record<RequestState, string>> = {
    question: 'Call answer if the conversation answers the question. If not, ask the person.',
    ready: `Read report and diff, and tell the person. Only they can take the work, with ${land}, or ${drop}.`,
    unfinished: `Read report, and tell the person. They can go on with ${retry}, or ${drop}.`,
    stopped: `The person can go on with ${retry}, or ${drop}.`,
  };
  return steps[state];
}

function progressOf(counts: Pick<LoopStatus, 'tasks' | 'evidence' | 'flags'>): string | undefined {
  const [{ done, total }, evidence] = [counts.tasks, describeEvidence(counts)];
  return total > 0 ? `${done} of ${total} done${evidence && ` (${evidence})`}` : undefined;
}

export function ofRequest(row: RequestRow): WorkStatus {
  const { name, state, reason, question, costUsd, pullRequest } = row;
  return {
    name,
    state,
    isUnderWay: isUnderWay(state),
    detail:
      state === 'queued' ? `Waits for ${reason}.` : state === 'ready' || question ? undefined : (reason ?? undefined),
    question: question ? clip(question, QUESTION_CHARS) : undefined,
    progress: progressOf(row),
    costUsd,
    pullRequest: pullRequest ?? undefined,
    next: nextStep(row),
  };
}

function ofLoop(status: LoopStatus): WorkStatus {
  const { workflowId, state, outcome, reason, current, question, approval, questions, costUsd, pullRequest } = status;
  const asked = question ?? questions?.map(({ task, text }) => `${task}: ${text}`).join('\n');
  const doing = current.length > 0 ? `Working on: ${current.map(({ title }) => title).join('; ')}` : undefined;
  return {
    name: projectOf(workflowId),
    state,
    isUnderWay: state !== 'ended' && state !== 'paused' && !question && !approval,
    detail: outcome ? `${outcome}: ${reason}` : (reason ?? doing),
    question: asked ? clip(asked, QUESTION_CHARS) : undefined,
    progress: progressOf(status),
    costUsd,
    pullRequest: pullRequest ?? undefined,
  };
}

/** The loop that a name stands for, with its request if it is one's. */
export async function find(
  { service, context }: Caller,
  name: string,
): Promise<{ loop: string; request?: RequestRow }> {
  const loop = await findProject(context, name);
  const { requests } = await service.requests({ loop });
  return { loop, request: requests.find(({ workflowId }) => workflowId === loop) };
}

/** With `isLive`, a running request's loop is asked too, which takes longer than reading its files. */
export async function workStatusOf(caller: Caller, name: string, isLive = true): Promise<WorkStatus> {
  const { loop, request } = await find(caller, name);
  if (request && (request.state !== 'running' || !isLive)) return ofRequest(request);
  const live = ofLoop((await caller.service.status({ loop })).status);
  return request ? { ...ofRequest(request), detail: live.detail, progress: live.progress } : live;
}
