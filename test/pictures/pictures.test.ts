// Retakes docs/images from real runs of the sample projects: `npm run pictures`. It needs tmux and Chromium.
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { packagePath } from '../../src/host/install.js';
import { pageLinks } from '../../src/loop/page-links.js';
import { Reader } from '../support/guide.js';
import { Visitor } from '../support/page.js';
import { until, write } from '../support/scratch.js';
import { openTerminal } from './terminal-picture.js';

const pictureAt = (name: string) => ({ path: packagePath(`docs/images/${name}.png`) });

/** One task stays under way until the pictures of a running loop are taken. */
const AGENT = `node .demo/agent.mjs; [ $RALPH_TASK_ID != T2 ] || until [ -e ~/go-on ]; do sleep 0.1; done`;

test('The pictures are taken', async () => {
  const reader = new Reader();
  const { machine, home } = reader;
  await reader.install();
  const shop = { cwd: join(home, 'shop') };
  for (const sample of ['shop', 'books']) await machine.cli(['demo', sample], { cwd: home });
  await machine.cli(['start', 'all', 'a page of lent books', '--detach'], { cwd: join(home, 'books') });

  const env = { ...machine.env, RALPH_AGENT_CMD: AGENT };
  const start = 'npm install >/dev/null; ralph-client start build --parallel 2 --max-cost 10';
  const terminal = await openTerminal(start, shop.cwd, env, 15);
  await until(async () => /2\/4 tasks[^]*Edit PLAN/.test(await terminal.text()));
  const { workflowId, run } = await machine.json(['status'], shop);

  const visitor = await Visitor.of(machine, { viewport: { width: 1300, height: 1000 }, colorScheme: 'light' });
  const { page } = visitor;
  await visitor.go(pageLinks.run(workflowId, run));
  await visitor.sees('coupon.test.js');
  await page.locator('h1 .tag', { hasText: 'running' }).waitFor();
  await page.screenshot(pictureAt('page-run'));

  const other = await page.context().newPage();
  await other.setContent(await terminal.html());
  await other.locator('pre').screenshot(pictureAt('live-view'));
  await other.goto((await machine.cli(['ui'], shop)).stdout);
  await other.getByRole('tab', { name: 'User Metadata' }).click();
  await other.frameLocator('iframe >> nth=-1').getByText('Last verdict').waitFor();
  await other.screenshot(pictureAt('web-ui'));

  write(home, { 'go-on': '' });
  expect((await machine.cli(['watch'], shop)).exitCode).toBe(5);
  await other.goto((await machine.cli(['ui'], shop)).stdout);
  await other.getByRole('tab', { name: 'Timeline' }).click();
  await other.getByText('Finish: needs-human').first().waitFor();
  await other.setViewportSize({ width: 1300, height: 1350 });
  await other.screenshot(pictureAt('web-ui-timeline'));

  await other.setViewportSize({ width: 980, height: 1150 });
  await other.goto('about:blank');
  await other.setContent((await machine.cli(['report', '--html'], shop)).stdout);
  await other.screenshot(pictureAt('report'));

  await page.bringToFront();
  await visitor.go(pageLinks.inbox());
  await visitor.sees('Take coupons in the cart');
  await page.screenshot(pictureAt('page-inbox'));
});
