// Opens pages in the user's browser, and notes what goes wrong in them.
import { join } from 'node:path';
import type { Browser, Page, Request } from 'playwright-core';
import { BROWSER_FAILED, findBrowser, NO_BROWSER } from '../../host/browser.js';
import { clip, oneLine } from '../../loop/format.js';

export const SCREENS = { desktop: { width: 1280, height: 800 }, phone: { width: 375, height: 667 } };
export type Screen = keyof typeof SCREENS;

const TALLEST_PICTURE = 2400;
const MOST_LINES = 30;
const LINE_CHARS = 600;
/** Browsers ask for these by themselves. */
const ICON = /\/(?:favicon|apple-touch-icon)[^/]*$/;
/** A visitor who is not logged in gets these. */
const NOT_ALLOWED = [401, 403];

export class NoBrowser extends Error {}

export async function launchBrowser(): Promise<Browser> {
  const executablePath = findBrowser(process.env);
  if (!executablePath) throw new NoBrowser(NO_BROWSER);
  const { chromium } = await import('playwright-core');
  return chromium.launch({ executablePath }).catch((cause: Error) => {
    const said = /\[err\] (.*)/.exec(cause.message)?.[1] ?? cause.message.split('\n')[0] ?? '';
    throw new NoBrowser(`${BROWSER_FAILED} (${clip(said, 200)})`, { cause });
  });
}

export interface WatchedPage {
  page: Page;
  /** Uncaught errors, and requests to the app itself that failed. */
  faults: string[];
  console: string[];
}

export async function openPage(browser: Browser, appUrl: string, screen: Screen): Promise<WatchedPage> {
  const page = await browser.newPage({ baseURL: appUrl, viewport: SCREENS[screen], reducedMotion: 'reduce' });
  const watched: WatchedPage = { page, faults: [], console: [] };
  function note(lines: string[], text: string): void {
    const line = clip(text.replaceAll(appUrl, ''), LINE_CHARS);
    if (lines.length < MOST_LINES && !lines.includes(line)) lines.push(line);
  }
  function noteFailure(request: Request, how: string): void {
    const { origin, pathname } = new URL(request.url());
    if (ICON.test(pathname)) return;
    if (origin === appUrl) note(watched.faults, `${request.method()} ${pathname} ${how}`);
    else note(watched.console, `${request.method()} ${origin}${pathname} ${how}`);
  }
  page.on('pageerror', ({ name, message, stack }) => {
    note(watched.faults, oneLine(`Uncaught ${name}: ${message}`));
    note(watched.console, stack || message);
  });
  page.on('console', (message) => {
    if (!ICON.test(message.location().url)) note(watched.console, `${message.type()}: ${message.text()}`);
  });
  page.on('response', (response) => {
    const status = response.status();
    if (status >= 400 && !NOT_ALLOWED.includes(status)) noteFailure(response.request(), `answered ${status}`);
  });
  page.on('requestfailed', (request) => {
    const error = request.failure()?.errorText;
    // The page itself has called it off.
    if (error !== 'net::ERR_ABORTED') noteFailure(request, `failed (${error})`);
  });
  return watched;
}

/** Saves it in RALPH_ARTIFACTS, where that is set. A page that is stuck gives none. */
export async function savePicture(page: Page, name: string): Promise<void> {
  const folder = process.env.RALPH_ARTIFACTS;
  if (!folder) return;
  const area = { x: 0, y: 0, width: page.viewportSize()?.width ?? 0, height: TALLEST_PICTURE };
  const options = { fullPage: true, clip: area, animations: 'disabled', timeout: 10_000 } as const;
  await page.screenshot({ path: join(folder, `${name}.png`), ...options }).catch(() => {});
}

/** What is on the page, by roles and labels. */
export const outlineOf = (page: Page): Promise<string> =>
  page
    .locator('body')
    .ariaSnapshot({ timeout: 5000 })
    .then((text) => clip(text, 4000))
    .catch(() => '');
