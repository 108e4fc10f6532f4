// The page as `ralph-client web` serves it, in a real Chromium.
import { join } from 'node:path';
import { expect } from '@jest/globals';
import axe from 'axe-core';
import { chromium, type Browser, type BrowserContextOptions, type Page } from 'playwright-core';
import { findBrowser } from '../../src/host/browser.js';
import { serveOn } from './web-server.js';
import type { Machine } from './machine.js';
import { atEnd } from './scratch.js';

/** As in `until`, this only ends a hang. */
const PATIENCE_MS = Number(process.env.PAGE_PATIENCE_MS ?? 400_000);

let browser: Promise<Browser> | undefined;

function launch(): Promise<Browser> {
  const launched = chromium.launch({ executablePath: findBrowser(process.env)!, args: ['--disable-gpu'] });
  atEnd(async () => (await launched).close());
  return launched;
}

export class Visitor {
  /** Whatever the console showed, and each request to another host. */
  readonly complaints: string[] = [];

  private constructor(
    readonly page: Page,
    readonly origin: string,
  ) {
    page.setDefaultTimeout(PATIENCE_MS);
    page.on('console', (message) => this.complaints.push(message.text()));
    page.on('pageerror', (error) => this.complaints.push(String(error)));
    page.on('request', (request) => {
      if (!request.url().startsWith(origin) && !request.url().startsWith('data:')) this.complaints.push(request.url());
    });
  }

  /** A browser that has never been to the page. */
  static async at(url: string, options: BrowserContextOptions = {}): Promise<Visitor> {
    const context = await (await (browser ??= launch())).newContext({ reducedMotion: 'reduce', ...options });
    const visitor = new Visitor(await context.newPage(), new URL(url).origin);
    await visitor.page.goto(url);
    return visitor;
  }

  /** The owner, on a page that `machine` serves. */
  static async of(machine: Machine, options?: BrowserContextOptions): Promise<Visitor> {
    const visitor = await Visitor.at((await serveOn(machine)).url, options);
    await visitor.page.getByRole('heading', { name: 'Inbox' }).waitFor();
    return visitor;
  }

  async go(link: string): Promise<void> {
    await this.page.goto(`${this.origin}/${link}`);
  }

  sees(text: string | RegExp): Promise<void> {
    return this.page.getByText(text).first().waitFor();
  }

  press(name: string, within: Pick<Page, 'getByRole'> = this.page): Promise<void> {
    return within.getByRole('button', { name, exact: true }).click();
  }

  /** Holds the screen to axe-core's rules and to its width. With SCREENSHOTS=FOLDER, in both widths and both themes. */
  async audit(name: string): Promise<void> {
    const { page } = this;
    const folder = process.env.SCREENSHOTS;
    const usual = page.viewportSize()!;
    await page.locator('.loading').first().waitFor({ state: 'detached' });
    if (!(await page.evaluate('"axe" in window'))) await page.evaluate(axe.source);
    const looks = folder
      ? [360, 1440].flatMap((width) => ['light', 'dark'].map((theme) => ({ width, theme })))
      : [null];
    for (const look of looks) {
      if (look) {
        await page.setViewportSize({ width: look.width, height: 900 });
        await page.emulateMedia({ colorScheme: look.theme as 'light' | 'dark' });
        await page.screenshot({
          path: join(folder!, `${name}-${look.width}-${look.theme}.png`),
          fullPage: true,
          caret: 'initial',
        });
      }
      const { violations } = (await page.evaluate(
        'axe.run({ preload: false, resultTypes: ["violations"] })',
      )) as axe.AxeResults;
      const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
      expect(serious.map(({ id, nodes }) => `${name}, ${id}: ${nodes[0]?.html} ${nodes[0]?.failureSummary}`)).toEqual(
        [],
      );
      expect([name, await page.evaluate('document.documentElement.scrollWidth - innerWidth')]).toEqual([name, 0]);
    }
    await page.setViewportSize(usual);
    expect(this.complaints).toEqual([]);
  }

  leave(): Promise<void> {
    return this.page.context().close();
  }
}

export const PHONE: BrowserContextOptions = { viewport: { width: 360, height: 740 }, colorScheme: 'dark' };
export const DESKTOP: BrowserContextOptions = { viewport: { width: 1440, height: 900 }, colorScheme: 'light' };
