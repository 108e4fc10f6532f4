// Asks a running app for each path: by HTTP, and where the answer is a page, in a browser at two widths.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Browser } from 'playwright-core';
import { shortHash } from '../../host/home.js';
import { clip, formatDuration } from '../../loop/format.js';
import type { PathVisit, Visit } from '../../run/store/app.js';
import { launchBrowser, NoBrowser, openPage, outlineOf, savePicture, SCREENS, type Screen } from './chrome.js';
import { measureOverflow } from './overflow.js';
import type { Server } from './server.js';

const ANSWER_MS = 30_000;
/** A page that keeps asking its server never comes to rest. */
const NETWORK_IDLE_MS = 3000;
/** For a server to finish dying, and its last words to arrive. */
const LAST_WORDS_MS = 100;
/** A front end often answers before the back end behind it does. */
const WARM_UP_MS = 2000;
const MOST_REDIRECTS = 10;
const BODY_CHARS = 1000;

/** Follows redirects within the app, and never one that leaves it. */
async function get(appUrl: string, path: string): Promise<Response> {
  const signal = AbortSignal.timeout(ANSWER_MS);
  for (let [url, count] = [new URL(path, appUrl), 0]; ; count++) {
    const response = await fetch(url, { redirect: 'manual', signal, headers: { accept: 'text/html,*/*' } });
    const location = response.status >= 300 && response.status < 400 && response.headers.get('location');
    if (location) url = new URL(location, url);
    if (!location || url.origin !== appUrl || count === MOST_REDIRECTS) return response;
  }
}

async function askByHttp(appUrl: string, path: string): Promise<PathVisit> {
  const visit = { path, status: null, isPage: false, faults: [], console: [], overflows: [], content: '' };
  try {
    const response = await get(appUrl, path);
    const { status, ok, headers, body } = response;
    const isPage = ok && /html/.test(headers.get('content-type') ?? '');
    // The first piece only, since a stream of events has no end.
    const isStream = /event-stream/.test(headers.get('content-type') ?? '');
    const piece = isPage || isStream ? null : await body?.pipeThrough(new TextDecoderStream()).getReader().read();
    const faults = status >= 500 ? [`GET ${path} answered ${status}`] : [];
    return { ...visit, status, isPage, faults, content: clip(piece?.value ?? '', BODY_CHARS) };
  } catch {
    return { ...visit, faults: [`GET ${path} got no answer`] };
  }
}

function pictureName(path: string, screen: Screen): string {
  const plain = path.slice(1) || 'home';
  const name = /^[a-z\d-]{1,40}$/.test(plain) ? plain : `${plain.replace(/\W+/g, '-').slice(0, 40)}-${shortHash(path)}`;
  return `${name}-${screen}`;
}

async function lookAt(browser: Browser, appUrl: string, visit: PathVisit, screen: Screen): Promise<PathVisit> {
  const { page, faults, console } = await openPage(browser, appUrl, screen);
  async function look(): Promise<Pick<PathVisit, 'overflows' | 'content'>> {
    await page.goto(visit.path, { waitUntil: 'domcontentloaded', timeout: 0 });
    await page.waitForLoadState('networkidle', { timeout: NETWORK_IDLE_MS }).catch(() => {});
    // A page that goes on to another cannot be measured meanwhile.
    const overflow = await measureOverflow(page).catch(() => ({ pixels: 0, controls: [] }));
    await savePicture(page, pictureName(visit.path, screen));
    return {
      overflows: [...visit.overflows, { screen, ...overflow }],
      content: visit.content || (await outlineOf(page)),
    };
  }
  const seen = await Promise.race([look().catch(() => null), sleep(ANSWER_MS, null, { ref: false })]);
  if (!seen) faults.push(`${visit.path} did not load within ${formatDuration(ANSWER_MS)}`);
  const joined = (one: string[], other: string[]): string[] => [...new Set([...one, ...other])];
  const result = { ...visit, ...seen, faults: joined(visit.faults, faults), console: joined(visit.console, console) };
  await page.context().close();
  return result;
}

async function lookAtAll(appUrl: string, paths: PathVisit[]): Promise<PathVisit[]> {
  const browser = await launchBrowser();
  const seen: PathVisit[] = [];
  for (let visit of paths) {
    for (const screen of visit.isPage ? (Object.keys(SCREENS) as Screen[]) : [])
      visit = await lookAt(browser, appUrl, visit, screen);
    seen.push(visit);
  }
  await browser.close();
  return seen;
}

async function visitPaths(server: Server, wanted: string[]): Promise<Visit> {
  let paths: PathVisit[] = [];
  let browserTrouble: string | null = null;
  for (const path of server.start === 'up' ? wanted : []) paths.push(await askByHttp(server.url, path));
  try {
    if (paths.some(({ isPage }) => isPage)) paths = await lookAtAll(server.url, paths);
  } catch (error) {
    if (!(error instanceof NoBrowser)) throw error;
    browserTrouble = error.message;
  }
  await sleep(LAST_WORDS_MS);
  return { start: server.start, ending: server.ending(), log: server.log(), paths, browserTrouble };
}

export async function visitApp(server: Server, paths: string[]): Promise<Visit> {
  const first = await visitPaths(server, paths);
  const hasServerError = first.paths.some(({ faults }) => faults.some((fault) => / answered 5\d\d$/.test(fault)));
  if (!hasServerError || first.ending) return first;
  await sleep(WARM_UP_MS);
  return visitPaths(server, paths);
}
