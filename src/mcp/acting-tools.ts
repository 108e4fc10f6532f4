// The tools that change something. None accepts work, lands it or raises a budget: those are the person's to do.
import * as z from 'zod';
import { Refused, UsageError } from '../loop/errors.js';
import { MOST_REQUEST_CHARS } from '../loop/request.js';
import { OWN_AGENT } from '../service/requests/add.js';
import { dirField, find, nameField, ofRequest, workStatusSchema } from './work-status.js';
import { defineTool } from './tool.js';

const said = z.object({ message: z.string() });

const add = defineTool({
  title: 'Add work',
  description:
    'Hand work to ralph-client, which does it in the background on a git branch of its own, checks it, and leaves it for the person to land. ' +
    'Returns its name at once. It spends their money, so use it only when they ask for background work. ' +
    'The agent that does it sees neither this conversation nor uncommitted files. Give maxCostUsd, maxIterations or both. ' +
    'Sending the same request again adds nothing.',
  effect: 'repeatable',
  input: z.strictObject({
    text: z
      .string()
      .optional()
      .describe(
        `A one-line title, then the goal, the decisions made, what was tried and failed, and how to tell that it is done. At most ${MOST_REQUEST_CHARS} characters.`,
      ),
    file: z.string().min(1).optional().describe('A plan to build, in place of text or with it. Try check_plan first.'),
    maxCostUsd: z
      .number()
      .positive()
      .optional()
      .describe("The most it may spend, in dollars. A lower cap of the project's wins."),
    maxIterations: z
      .number()
      .int()
      .positive()
      .optional()
      .describe('The most agent calls it may make. For agents that report no cost.'),
    after: z.string().min(1).optional().describe('The name of an earlier request, whose work this one needs.'),
    at: z.string().optional().describe('Start at this local time of day, such as "02:00".'),
    pullRequest: z
      .boolean()
      .optional()
      .describe('Push the finished work and open a pull request. Only if the person asks.'),
    dir: dirField,
  }),
  output: workStatusSchema.extend({
    isNew: z.boolean().describe('False if it had been added before.'),
    notes: z.array(z.string()).describe('Its agent, checks and limits, and any warning.'),
  }),
  async run({ text, file, after, at, maxCostUsd, maxIterations, pullRequest }, { service, context }) {
    if (!maxCostUsd && !maxIterations)
      throw new UsageError(
        'Adding needs a cap: give maxCostUsd or maxIterations. Ask the person if they have not said how much.',
      );
    const settings = {
      ...context.place.flags,
      merge: false,
      pr: pullRequest,
      ...(pullRequest === false && { follow: false }),
    };
    const added = await service.add({ text, file, after, at, cap: { maxCostUsd, maxIterations }, settings });
    return { ...ofRequest(added), isNew: added.isNew, notes: added.intro };
  },
});

const answer = defineTool({
  title: 'Answer',
  description:
    "Answer the question of a request, or of a project's task, so that the work goes on within the budget that it has. " +
    'Answer only what the person has decided, and otherwise ask them.',
  effect: 'changes',
  input: z.strictObject({
    name: nameField,
    text: z.string(),
    task: z.string().min(1).optional().describe("The task's id. Only for a project."),
  }),
  output: said,
  async run({ name, text, task }, caller) {
    const { isRunning } = await caller.service.answer({ loop: (await find(caller, name)).loop, text, task });
    return {
      message: isRunning
        ? 'Answered. The work goes on.'
        : 'Answered. The next run that the person starts uses the answer.',
    };
  },
});

const steer = defineTool({
  title: 'Steer',
  description:
    "Put guidance into the next prompt of a request or a project's running loop. The agent call that is under way does not see it.",
  effect: 'changes',
  input: z.strictObject({ name: nameField, text: z.string() }),
  output: said,
  run: async ({ name, text }, caller) => ({
    message: (await caller.service.steer({ loop: (await find(caller, name)).loop, text })).message,
  }),
});

const stop = defineTool({
  title: 'Stop',
  description:
    "Stop a request or a project's loop after its current iteration, or take a request out of the queue. Its work is kept. Only the person can start it again.",
  effect: 'repeatable',
  input: z.strictObject({ name: nameField, now: z.boolean().optional().describe('End the running agent call too.') }),
  output: said,
  run: async ({ name, now }, caller) => ({
    message: (await caller.service.stop({ loop: (await find(caller, name)).loop, now })).message,
  }),
});

export const ACTING_TOOLS = { add, answer, steer, stop };

/** A loop's agent reads the project's MCP entry too. Each of its calls would pay for the descriptions of the others. */
export const TOOLS_INSIDE_A_LOOP = {
  add: defineTool({
    title: 'Add work',
    description: "Not available: you are a loop's own agent.",
    effect: 'none',
    input: z.looseObject({}),
    output: said,
    run: () => Promise.reject(new Refused(OWN_AGENT)),
  }),
};
