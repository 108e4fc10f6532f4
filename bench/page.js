// The page in Chromium: a large home's inbox, a long diff and a huge transcript.
import { once } from 'node:events';
import { readFileSync, rmSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { chromium } from 'playwright-core';
import { findBrowser } from '../dist/host/browser.js';
import { pageLinks } from '../dist/loop/page-links.js';
import { makeHome } from './morning.js';
import { cli, makeProject, median, memoryMb, newFolder, repeat, runtime, timeMs } from './rig.js';

const SCREEN = { viewport: { width: 1440, height: 900 } };

async function serve(variables) {
  const command = cli(['web', '--json'], undefined, { variables, reject: false });
  const { url } = JSON.parse(String((await once(command.stdout, 'data'))[0]));
  const end = () => (command.kill(), command);
  return { url, origin: new URL(url).origin, peakMb: () => Math.round(memoryMb(command.pid, 'VmHWM')), end };
}

/** Gives the longest time for which the page drew no frame during `work`. */
async function longestFrameMs(tab, work) {
  await tab.evaluate(`{
    let last = performance.now();
    window.longest = 0;
    const onFrame = () => {
      window.longest = Math.max(window.longest, performance.now() - last);
      last = performance.now();
      requestAnimationFrame(onFrame);
    };
    requestAnimationFrame(onFrame);
  }`);
  await work();
  return Math.round(await tab.evaluate('window.longest'));
}

/** Looks at each frame. A locator looks less and less often, and would add up to half a second. */
const appears = (tab, text) =>
  tab.waitForFunction((wanted) => globalThis.document.body.textContent.includes(wanted), text);

async function scroll(tab, turns) {
  await tab.mouse.move(500, 600);
  for (let turn = 0; turn < turns; turn++) await tab.mouse.wheel(0, 800);
}

async function* inbox(browser) {
  const variables = { RALPH_HOME: await makeHome() };
  await cli(['inbox'], undefined, { variables });
  const [first, again] = [[], []];
  let peakMb = 0;
  await repeat(5, async () => {
    const tab = await browser.newPage(SCREEN);
    const site = await serve(variables);
    const shown = (open) => timeMs(() => open().then(() => appears(tab, '40 items for you')));
    first.push(await shown(() => tab.goto(site.url)));
    again.push(await shown(() => tab.reload()));
    peakMb = Math.max(peakMb, site.peakMb());
    await Promise.all([tab.close(), site.end()]);
  });
  rmSync(variables.RALPH_HOME, { recursive: true });
  const seconds = (times) => `${(median(times) / 1000).toFixed(2)} s`;
  yield [
    'The inbox with 20 projects and 3,000 runs: opened as `web` starts, and reloaded',
    `${seconds(first)}, ${seconds(again)}`,
    '1 s',
  ];
  yield ["The server's peak with them", `${peakMb} MB`, '300 MB'];
}

/** One task writes 10,000 lines, and prints 100 MB. */
async function makeLongRun() {
  const work = `seq -f 'export const value%g = compute(input, { retries: 3, timeoutMs: 1000 });' 10000 >long.js
    seq -f 'Line %.0f: the agent says something about the file that it has just read, at some length.' 1200000`;
  const project = await makeProject({ tasks: 1, work });
  return JSON.parse((await project.start('--json')).stdout);
}

async function* reading(browser, { workflowId: loop, run }, where, variables) {
  const [site, tab] = [await serve(variables), await browser.newPage(SCREEN)];
  await tab.goto(site.url);
  await tab.getByText('Landed in the last three days').waitFor();
  const open = (link) => tab.evaluate(`location.hash = ${JSON.stringify(link)}`);

  let shownMs;
  const diffMs = await longestFrameMs(tab, async () => {
    shownMs = await timeMs(() => open(pageLinks.task(loop, 'task0')).then(() => appears(tab, 'value1 =')));
    while (!(await tab.evaluate('scrollY + innerHeight >= document.documentElement.scrollHeight - 1')))
      await scroll(tab, 10);
    await tab.getByText('value10000 =').waitFor();
  });
  yield [
    `A 10,000-line diff, ${where}: first lines, and the longest frame while it is scrolled to its end`,
    `${(shownMs / 1000).toFixed(2)} s, ${diffMs} ms`,
    'no freeze',
  ];

  const transcriptMs = await longestFrameMs(tab, async () => {
    shownMs = await timeMs(() => open(pageLinks.transcript(loop, run, 'build', 1)).then(() => appears(tab, 'Line 1:')));
    const slider = tab.getByRole('slider');
    const parts = Number(await slider.getAttribute('max'));
    if (parts * 64 * 1024 < 100e6) throw new Error('The transcript is too short.');
    for (let tenth = 0; tenth < 10; tenth++) {
      const part = Math.floor((parts * tenth) / 10);
      if (part > 0) await slider.fill(String(part));
      await tab.locator(`[data-part="${part}"]`).waitFor();
      while ((await tab.locator(`[data-part="${part + 3}"]`).count()) === 0) await scroll(tab, 5);
    }
    await tab.getByRole('button', { name: 'End' }).click();
    await tab.getByText('Line 1200000:').waitFor();
  });
  yield [
    `A 100 MB transcript, ${where}: the same, scrolled at ten places`,
    `${(shownMs / 1000).toFixed(2)} s, ${transcriptMs} ms`,
    'no freeze',
  ];
  yield [`The server's peak with both`, `${site.peakMb()} MB`, '300 MB'];
  await Promise.all([tab.close(), site.end()]);
}

export async function* page() {
  const script = readFileSync(new URL('../dist/page/main.js', import.meta.url));
  yield [
    "The page's script, and gzipped",
    `${Math.round(script.length / 1000)} kB, ${Math.round(gzipSync(script).length / 1000)} kB`,
    '250 kB',
  ];
  const browser = await chromium.launch({ executablePath: findBrowser(process.env) });
  try {
    const long = await makeLongRun();
    yield* reading(browser, long, 'at its machine', {});
    const [{ address }, key] = [await runtime(), (await cli(['runtime', 'key'])).stdout];
    yield* reading(browser, long, 'from a second home', {
      RALPH_HOME: newFolder(),
      TEMPORAL_ADDRESS: address,
      RALPH_KEY: key,
    });
    yield* inbox(browser);
  } finally {
    await browser.close();
  }
}
