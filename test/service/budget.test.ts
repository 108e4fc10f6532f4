// A named person's retry cannot raise what the owner allowed.
import { expect, test } from '@jest/globals';
import { addRequest } from '../../src/run/store/control-requests.js';
import type { StartRequest } from '../../src/run/start/request.js';
import { createService } from '../../src/service/service.js';
import { Machine } from '../support/machine.js';
import { Project } from '../support/project.js';
import { build } from '../support/steps.js';

const machine = new Machine();

/** Gives the run that the retry asks for. */
async function retryAs(role: 'decide' | 'owner', loop: string, ids: string[]): Promise<StartRequest> {
  let asked: StartRequest | undefined;
  const service = createService({
    person: { name: 'ana', role },
    place: { dir: machine.root, flags: {}, env: {} },
    isAtPlace: false,
    say() {},
    connect: () => Promise.reject(new Error('No run is going, so none needs a server.')),
    startRun: async (request) => void (asked = request),
  });
  await service.retry({ loop, tasks: ids.map((id) => ({ id })) });
  return asked!;
}

test("a task of a run with no cap is retried under the last run's cap, as the owner lowered it", async () => {
  const project = new Project(machine, { tasks: ['T1: one', 'T2: two'], agent: 'bill 1' });
  const flags = { 'agent-output': 'claude', 'max-attempts': 1 };
  await build(project, { ...flags, only: ['T1'] });
  const { workflowId: loop, run } = await build(project, { ...flags, only: ['T2'], 'max-cost': 9 });
  addRequest({ loop, run }, 'lowered', { kind: 'set', values: { 'max-cost': 3 } }, 'owner');
  expect(await retryAs('decide', loop, ['T1'])).toMatchObject({ flags: { 'max-cost': 3 }, sharesBudget: true });
  expect((await retryAs('owner', loop, ['T1'])).flags).not.toHaveProperty('max-cost');
});

test('only the owner repeats a run that used up its iterations', async () => {
  const project = new Project(machine, { tasks: ['one', 'two'] });
  const { workflowId: loop } = await build(project, { 'max-iterations': 1 });
  await expect(retryAs('decide', loop, [])).rejects.toThrow('the last run reached a limit');
  expect(await retryAs('owner', loop, [])).toMatchObject({ words: ['build'], sharesBudget: false });
});
