// The tools that change nothing.
import { setTimeout as sleep } from 'node:timers/promises';
import parseDiff from 'parse-diff';
import * as z from 'zod';
import { UsageError } from '../loop/errors.js';
import { clip, listSome } from '../loop/format.js';
import { worthListing } from '../loop/request.js';
import type { Report, ReportTask } from '../run/report/collect.js';
import { readPlan } from '../service/local/plan.js';
import { loopHere } from '../service/projects/names.js';
import { survey } from '../tasks/select.js';
import { dirField, find, nameField, ofRequest, workStatusOf, workStatusSchema } from './work-status.js';
import { defineTool } from './tool.js';

/** Clients give a call up after a minute. */
const LONGEST_WAIT_SECONDS = 50;
const POLL_MS = 500;
const MOST_LISTED = 30;
const MOST_RUNS = 10;
const PATCH_CHARS = 20_000;
const TEXT_CHARS = 1000;

const checkPlan = defineTool({
  title: 'Check a plan',
  description:
    'Show how a plan file is read, before you add it: its open tasks, its faults, and the checks that work must pass. ' +
    'Reads Markdown checklists, prd.json, SpecKit, Kiro, Task Master and others. Fix any problems, then call add with the file.',
  effect: 'none',
  input: z.strictObject({
    file: z.string().min(1).optional().describe("Its path. By default the project's own plan."),
    dir: dirField,
  }),
  output: z.object({
    file: z.string(),
    reading: z.string().describe('"tasks", or "free-form" if no list of tasks was found, or "empty".'),
    done: z.number(),
    open: z.number(),
    openTasks: z.array(z.string()).describe(`The first ${MOST_LISTED}.`),
    problems: z.array(z.string()),
    checks: z.array(z.string()),
  }),
  async run({ file: named }, { context }) {
    const { file, plan, checks, warnings } = await readPlan(context.place, { named });
    const { done, open, held } = survey(plan);
    const openTasks = plan.tasks
      .filter((task) => !task.done)
      .slice(0, MOST_LISTED)
      .map((task) => {
        const why = held.find((each) => each.task === task)?.why;
        return `${task.hasOwnId ? `${task.id} ` : ''}${clip(task.title, 200)}${why ? ` [${why}]` : ''}`;
      });
    const problems = [...plan.problems, ...warnings].slice(0, MOST_LISTED);
    return { file, reading: plan.reading, done, open, openTasks, problems, checks };
  },
});

const status = defineTool({
  title: 'Status',
  description: "Say where a request or a project's loop stands now. With no name, list this project's requests.",
  effect: 'none',
  input: z.strictObject({ name: nameField.optional(), dir: dirField }),
  output: z.object({ work: z.array(workStatusSchema) }),
  async run({ name }, caller) {
    if (name) return { work: [await workStatusOf(caller, name)] };
    const loop = loopHere(caller.context.place.dir);
    if (!loop) return { work: [] };
    const [{ requests }, { projects }] = [
      await caller.service.requests({ loop }),
      await caller.service.projects({ loop }),
    ];
    const own = projects[0]?.lastRun?.outcome === null ? [await workStatusOf(caller, loop)] : [];
    return { work: [...own, ...worthListing(requests, 3).slice(-MOST_LISTED).map(ofRequest)] };
  },
});

const wait = defineTool({
  title: 'Wait',
  description:
    `Wait until a request ends or asks a question, for at most ${LONGEST_WAIT_SECONDS} seconds, and say where it stands. ` +
    'If isUnderWay is still true, call again. Work often takes many minutes and goes on without you, so wait only if the person wants the result now.',
  effect: 'none',
  input: z.strictObject({ name: nameField, seconds: z.number().min(0).max(LONGEST_WAIT_SECONDS).default(45) }),
  output: workStatusSchema,
  async run({ name, seconds }, caller) {
    const untilMs = Date.now() + seconds * 1000;
    for (; Date.now() < untilMs; await sleep(POLL_MS, null, { signal: caller.signal })) {
      const { isUnderWay, question } = await workStatusOf(caller, name, false);
      if (!isUnderWay || question) break;
    }
    return workStatusOf(caller, name);
  },
});

const taskSchema = z.object({
  title: z.string(),
  state: z.string(),
  evidence: z
    .string()
    .optional()
    .describe(
      'proven: a test shows the new behaviour. checked: the checks pass, no more. claimed: only the agent says so.',
    ),
  flags: z.array(z.string()).describe('What a person should look at, such as a weakened test.'),
  summary: z.string(),
});

function briefOf({ title, state, evidence, flags, why, iterations }: ReportTask): z.infer<typeof taskSchema> {
  const { summary = '', closingMessage = '', failingTests = [] } = iterations.at(-1) ?? {};
  const said = [
    why ?? summary,
    failingTests.length > 0 && `Failing: ${listSome(failingTests)}.`,
    closingMessage && `The agent said: ${closingMessage}`,
  ];
  return {
    title,
    state,
    evidence: evidence ?? undefined,
    flags,
    summary: clip(said.filter(Boolean).join(' '), TEXT_CHARS),
  };
}

const report = defineTool({
  title: 'Report',
  description:
    "Say what was done for a request, or in a project's last run: each task with its evidence, and what needs attention. " +
    'Pass the evidence on as it is: do not call work proven that is only checked or claimed.',
  effect: 'none',
  input: z.strictObject({ name: nameField }),
  output: workStatusSchema.extend({
    tasks: z.array(taskSchema).describe(`The last ${MOST_LISTED}.`),
    attention: z.array(z.string()),
  }),
  async run({ name }, caller) {
    const { loop, request } = await find(caller, name);
    const { runs } = await caller.service.runs({ loop, limit: request ? MOST_RUNS : 1 });
    const reports: Report[] = [];
    for (const { run } of runs) reports.push(await caller.service.report({ loop, run }));
    // A later run says how a task that two have worked on stands.
    const tasks = new Map(reports.flatMap(({ work }) => work).map((task) => [`${task.id} ${task.title}`, task]));
    return {
      ...(await workStatusOf(caller, loop, false)),
      tasks: [...tasks.values()].slice(-MOST_LISTED).map(briefOf),
      attention: (reports.at(-1)?.attention ?? []).slice(0, MOST_LISTED).map((line) => clip(line, TEXT_CHARS)),
    };
  },
});

const diff = defineTool({
  title: 'Diff',
  description: `Show the change that a request has made, or a task of a project. The patch is cut at ${PATCH_CHARS} characters; name a file to see the rest.`,
  effect: 'none',
  input: z.strictObject({
    name: nameField,
    task: z.string().min(1).optional().describe("A task's id or a work branch. Only for a project."),
    file: z.string().min(1).optional().describe('Show only this file, by its path in files.'),
  }),
  output: z.object({
    files: z.array(z.string()).describe('Each with its added and removed lines.'),
    patch: z.string(),
    isCut: z.boolean(),
  }),
  async run({ name, task, file }, caller) {
    const { loop, request } = await find(caller, name);
    const id = task ?? request?.name;
    if (!id) throw new UsageError(`${name} is a project. Say which task or branch you mean, in "task".`);
    const { changes, isCut } = await caller.service.diff({ loop, id });
    const parts = changes
      .flatMap(({ patch }) => patch.split(/^(?=diff --git )/m))
      .flatMap((patch) =>
        parseDiff(patch).map(({ from, to, additions, deletions }) => ({
          path: (to === '/dev/null' ? from : to) ?? '',
          additions,
          deletions,
          patch,
        })),
      );
    const shown = parts.filter(({ path }) => path === (file ?? path));
    if (file && shown.length === 0) throw new UsageError(`The change does not touch ${file}.`);
    const patch = shown.map((part) => part.patch).join('');
    return {
      files: shown
        .slice(0, 10 * MOST_LISTED)
        .map(({ path, additions, deletions }) => `${path} +${additions} -${deletions}`),
      patch: patch.slice(0, PATCH_CHARS),
      isCut: isCut || patch.length > PATCH_CHARS,
    };
  },
});

const inbox = defineTool({
  title: 'Inbox',
  description:
    'List what waits for the person in all their projects: questions, finished work to land, and work that failed. ' +
    'You can answer a question. For the rest, give the person its command, and do not run that yourself.',
  effect: 'none',
  input: z.strictObject({}),
  output: z.object({
    items: z.array(
      z.object({
        kind: z.string(),
        name: z.string(),
        task: z.string().optional(),
        title: z.string().optional(),
        text: z.string(),
        command: z.string(),
      }),
    ),
    more: z.number().describe('How many are left out.'),
  }),
  async run(_input, { service }) {
    const needs = (await service.inbox()).items.filter(({ kind }) => kind !== 'landed');
    const items = needs.slice(0, MOST_LISTED).map(({ kind, workflowId, request, task, text, command }) => ({
      kind,
      name: request ?? workflowId,
      task: request ? undefined : task?.id,
      title: task?.title,
      text: clip(text, TEXT_CHARS),
      command,
    }));
    return { items, more: needs.length - items.length };
  },
});

export const READING_TOOLS = { check_plan: checkPlan, status, wait, report, diff, inbox };
