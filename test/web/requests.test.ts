import { expect, test } from '@jest/globals';
import { Machine } from '../support/machine.js';
import { PHONE, Visitor } from '../support/page.js';
import { Project } from '../support/project.js';
import { reaches, withService } from '../support/requests.js';
import { teammateOf } from '../support/team.js';

const machine = new Machine();
const agent = `if grep -q 'The answer: Green' "$PROMPT"; then work; tick; else echo '<needs-human>Which colour?</needs-human>'; fi`;
const project = new Project(machine, { tasks: ['not this'], agent });

test('on the page a request is added, answered and landed, and another is dropped', async () => {
  const at = `${(new Date().getHours() + 12) % 24}:00`;
  await withService(project, (service) => service.add({ text: 'Sweep the <b>yard</b> at night', at }));
  const visitor = await Visitor.of(machine, PHONE);
  const { page } = visitor;
  await page.getByRole('link', { name: 'Requests' }).click();
  await page.getByLabel('What should be done?').fill('Paint the shed\n\nAll four walls.');
  await visitor.press('Add');
  await visitor.sees('Added paint-shed.');
  await visitor.sees('Sweep the <b>yard</b> at night');
  await page.getByRole('link', { name: 'In the inbox' }).waitFor();
  await visitor.audit('requests');

  await visitor.press('Drop', page.getByRole('listitem').filter({ hasText: 'Sweep' }));
  await visitor.press('Drop it');
  await visitor.sees(/^Dropped sweep/);
  await page.getByRole('link', { name: 'In the inbox' }).click();
  await visitor.press('Answer');
  await page.getByLabel('Your answer').fill('Green');
  await visitor.press('Send');
  await visitor.sees('Answered. paint-shed goes on.');
  await visitor.sees('It is finished, on ralph/paint-shed');
  await visitor.audit('request-ready');
  await page.getByRole('link', { name: 'Paint the shed' }).click();
  await visitor.sees('Paint the shed.txt');
  await visitor.press('Land');
  await visitor.sees('Landed 1 commit of ralph/paint-shed in main.');
  expect(project.read('Paint the shed.txt')).toBe('Paint the shed\n');
  expect(project.calls()[0]!.prompt).toContain('All four walls.');
});

test('another person adds work only under a cap on the whole machine, and never a plan or a flag', async () => {
  const { workflowId } = (await withService(project, (service) => service.projects())).projects[0]!;
  const ana = await teammateOf(machine, 'ana', 'decide');
  const add = async (...args: string[]) =>
    (await ana.cli(['add', 'Mow the lawn', '--loop', workflowId, ...args])).stderr;
  expect(await add()).toContain('others can add work only under a cap');
  await machine.json(['usage', '--daily-cap', '5']);
  expect(await add('--file', 'PLAN.md')).toContain("work only at the project's machine");
  expect(await add('--validate', 'true')).toContain("needs the machine's own key");
  expect(await add()).toContain('Added mow-lawn');
  expect(await reaches(project, 'mow-lawn', 'question')).toMatchObject({ addedBy: 'ana' });
});
