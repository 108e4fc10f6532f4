// The browser library of scenarios. They find it with `await import(process.env.RALPH_BROWSER)`.
import { parse } from 'node:path';
import type { Page } from 'playwright-core';
import { launchBrowser, openPage, outlineOf, savePicture } from './chrome.js';

const STEP_MS = 10_000;
let pictures = 0;

/** Opens a path of the app, and hands Playwright's page to `steps`. If they throw, it prints what the page then held. */
export async function withPage(
  path: string,
  steps: (page: Page) => Promise<unknown>,
  { phone = false } = {},
): Promise<void> {
  const appUrl = process.env.RALPH_APP_URL;
  if (!appUrl) throw new Error('The app is not running, so it has no page to open.');
  const browser = await launchBrowser();
  const { page, faults, console: logged } = await openPage(browser, appUrl, phone ? 'phone' : 'desktop');
  try {
    await page.goto(path);
    page.setDefaultTimeout(STEP_MS);
    await steps(page);
  } catch (error) {
    console.log(['The page held:', await outlineOf(page), ...faults, ...logged].join('\n'));
    throw error;
  } finally {
    await savePicture(page, `${parse(process.argv[1] ?? 'page').name}${pictures++ > 0 ? `-${pictures}` : ''}`);
    await browser.close();
  }
}
