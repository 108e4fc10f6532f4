// Reading a task on the page, and what the page does when things change or go away under it.
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { connect, createServer, type AddressInfo } from 'node:net';
import { pipeline } from 'node:stream';
import { join } from 'node:path';
import { expect } from '@jest/globals';
import { pageLinks } from '../../src/loop/page-links.js';
import { Machine } from '../support/machine.js';
import { DESKTOP, PHONE, Visitor } from '../support/page.js';
import { Project } from '../support/project.js';
import { until } from '../support/scratch.js';
import { build } from '../support/steps.js';
import { browserTest, START, WEB_APP } from '../support/web-app.js';
import { serveOn } from '../support/web-server.js';

const machine = Machine.shared();
const MARKUP =
  '<img src=x onerror=alert(1)> <script>alert(2)</script> ![a](http://127.0.0.1:9/a.png) [b](javascript:alert(3))';

let opening: Promise<Visitor> | undefined;
const owner = () => (opening ??= Visitor.of(machine, DESKTOP));

browserTest(
  'a task shows its evidence, checks, screenshots and diff, and comments by keyboard become one follow-up',
  async () => {
    const agent = `if [ $CALL = 1 ]; then echo >broken; elif [ $CALL = 2 ]; then rm broken; edit 's/Counter/Tally/' index.html; seq 3 >notes.txt
    else echo 4 >>notes.txt; fi; tick`;
    const project = new Project(machine, { tasks: ['T1: rename'], files: WEB_APP, agent, name: 'counter' });
    const { workflowId: loop } = await build(project, { app: START });
    const visitor = await owner();
    const { page } = visitor;
    await visitor.go(pageLinks.task(loop, 'T1'));
    await visitor.sees('The checks pass. Nothing shows that the task itself is done.');
    for (const name of ['home-desktop.png (before)', 'home-desktop.png (after)'])
      await until(() => page.getByAltText(name).evaluate((image: HTMLImageElement) => image.naturalWidth > 0));
    await page.locator('.attempt', { hasText: 'rejected' }).getByText('Output of the checks').click();
    await page.getByRole('group', { name: 'Output of sh check.sh' }).getByText('FAIL: expected 4, got 5').waitFor();

    const notes = page.locator('.file', { hasText: 'notes.txt' });
    await notes.scrollIntoViewIfNeeded();
    await notes.getByRole('button', { name: 'Comment on line 1' }).waitFor();
    await notes.locator('summary').focus();
    for (const [keys, text] of [
      [['Tab', 'Enter'], 'Start at nought.'],
      [['ArrowDown', 'ArrowDown', 'Enter'], 'Add a fourth.'],
    ] as const) {
      for (const key of keys) await page.keyboard.press(key);
      await page.locator('textarea:focus').waitFor();
      await page.keyboard.type(text);
      await page.keyboard.press('Control+Enter');
      await page.locator('textarea').waitFor({ state: 'detached' });
    }
    await visitor.audit('task');
    await page.reload();
    await visitor.sees('2 comments, not sent yet');
    await visitor.press('Send to the agent');
    await visitor.sees('Sent 2 comments.');
    await visitor.sees('Attempt 3');

    expect(project.calls()).toHaveLength(3);
    expect(project.calls()[2]!.prompt).toContain(
      'notes.txt, line 1:\n> 1\nStart at nought.\n\nnotes.txt, line 3:\n> 3\nAdd a fourth.',
    );
    expect(project.git('show', 'HEAD:notes.txt')).toBe('1\n2\n3\n4');
    expect(project.commits()).toEqual(['T1: rename', 'Reopen "rename" for comments', 'T1: rename']);
    await project.status(({ outcome }) => outcome);
  },
);

browserTest("an agent's text and files stay inert, and a decision on work that has moved changes nothing", async () => {
  const agent = `touch broken; cat "$CONTROL/markup" | tee '<b>bold.txt' "$RALPH_ARTIFACTS/page.html" "$RALPH_ARTIFACTS/logo.svg"
    echo "<needs-human>$(cat "$CONTROL/markup") **Which one?**</needs-human>"`;
  const project = new Project(machine, { tasks: ['T1: choose'], agent, name: 'inert' });
  writeFileSync(join(project.control, 'markup'), `${MARKUP}\n`);
  const { workflowId: loop } = await build(project);
  const visitor = await owner();
  const { page } = visitor;
  const madeElements = () =>
    page.locator('main img, main script, main b:text("bold"), main a[href^="javascript"]').count();
  await visitor.go(pageLinks.task(loop, 'T1'));
  await page.locator('strong', { hasText: 'Which one?' }).first().waitFor();
  await page.locator('.line', { hasText: MARKUP }).waitFor();
  await page.getByText('logo.svg (from the builder)').click();
  await page.getByRole('group', { name: 'logo.svg' }).getByText(MARKUP).waitFor();
  expect(await madeElements()).toBe(0);
  await visitor.audit('question');

  const ref = (await project.json('tasks')).tasks[0].history.ref;
  project.git('update-ref', ref, project.git('commit-tree', `${ref}^{tree}`, '-p', 'HEAD', '-m', 'Other work'));
  await visitor.sees('This has changed since you opened it.');
  await visitor.press('Retry from its saved work');
  await visitor.sees('Nothing was changed: T1 has been decided or has changed since it was shown.');
  expect((await project.json('tasks')).tasks[0].history.decisions).toEqual([]);

  await page.getByRole('link', { name: 'Transcript' }).click();
  await page.getByRole('group', { name: 'Transcript' }).getByText(MARKUP).waitFor();
  expect(await madeElements()).toBe(0);
  await visitor.audit('transcript');
});

browserTest('a long transcript is read in parts, from either end, and only those nearby are on the page', async () => {
  const project = new Project(machine, {
    tasks: ['one'],
    agent: "seq -f 'Line %g of the transcript' 40000; work; tick",
  });
  const { workflowId: loop, run } = await build(project);
  const visitor = await owner();
  const box = visitor.page.getByRole('group', { name: 'Transcript' });
  const numbers = async () =>
    [...(await box.innerText()).matchAll(/Line (\d+) of/g)].map(([, number]) => Number(number));
  await visitor.go(pageLinks.transcript(loop, run, 'build', 1));
  await visitor.sees('Line 1 of');
  await until(async () => {
    await box.evaluate((element) => (element.scrollTop = element.scrollHeight));
    return (await numbers()).at(-1)! > 10_000;
  });
  const shown = await numbers();
  expect([shown[0]! > 1, shown.at(-1)! - shown[0]! + 1]).toEqual([true, shown.length]);
  await visitor.press('End');
  await visitor.sees('Line 40000 of');
});

browserTest('a viewer signs in with a key, has no buttons, and is signed out with the key', async () => {
  const project = new Project(machine, { tasks: ['T1: one'], name: 'viewed' });
  const { workflowId: loop } = await build(project);
  const { key } = await machine.json(['access', 'add', 'Björn', '--role', 'view']);
  const { origin } = await serveOn(machine);
  const viewer = await Visitor.at(`${origin}/${pageLinks.task(loop, 'T1')}`, PHONE);
  await viewer.sees('Sign in to ralph-client');
  await viewer.audit('sign-in');
  await viewer.page.getByLabel(/give the key/).fill(key);
  await viewer.page.keyboard.press('Enter');
  await viewer.page.locator('.file', { hasText: 'one.txt' }).waitFor();
  expect(await viewer.page.locator('main').getByRole('button').count()).toBe(0);

  await machine.json(['access', 'remove', 'björn']);
  await viewer.sees('Sign in to ralph-client');
  await viewer.leave();
});

browserTest(
  'a new home has true empty and offline states, keeps its address, and pairs a phone through a tunnel',
  async () => {
    const fresh = new Machine();
    const first = await serveOn(fresh);
    const visitor = await Visitor.at(first.url, DESKTOP);
    await visitor.sees('Nothing needs you');
    expect(visitor.page.url()).toBe(`${first.origin}/#/`);
    await visitor.audit('empty');

    expect((await first.end()).exitCode).toBe(0);
    await visitor.sees(/Offline since/);
    const tunnel = await tunnelTo(first.origin);
    expect((await serveOn(fresh, '--url', tunnel)).origin).toBe(first.origin);
    await visitor.page.getByText(/Offline since/).waitFor({ state: 'detached' });
    expect(visitor.complaints.splice(0).filter((text) => !text.includes('net::ERR_'))).toEqual([]);

    await visitor.page.getByRole('link', { name: 'Devices' }).click();
    await visitor.press('Show a code');
    await visitor.page.getByRole('img', { name: /QR code/ }).waitFor();
    const link = await visitor.page.locator('code.command').innerText();
    const phone = await Visitor.at(link, PHONE);
    await phone.sees('Nothing needs you');
    expect(phone.origin).toBe(tunnel);
    await (await Visitor.at(link)).sees('That link has been used');

    const other = visitor.page.locator('.row', { hasNotText: 'this one' });
    await other.waitFor();
    await visitor.audit('devices');
    await visitor.press('Sign out', other);
    await phone.sees('Sign in to ralph-client');
    expect(await fresh.runtime()).toMatchObject({ serverPid: null });
  },
);

/** Forwards another port to the page, as `ssh -L` does. */
async function tunnelTo(origin: string): Promise<string> {
  const server = createServer((socket) =>
    pipeline(socket, connect(Number(new URL(origin).port), '127.0.0.1'), socket, () => {}),
  );
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return `http://localhost:${(server.address() as AddressInfo).port}`;
}
