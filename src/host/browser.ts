// Finds the user's own Chrome or Chromium. None is ever downloaded.
import { join } from 'node:path';
import { findProgram } from './install.js';
import { variableIn } from './system.js';

const ON_PATH = ['google-chrome', 'google-chrome-stable', 'chromium', 'chromium-browser', 'chrome'];
const ON_A_MAC = ['Google Chrome', 'Chromium'].map((name) => `/Applications/${name}.app/Contents/MacOS/${name}`);
const WINDOWS_FOLDERS = ['PROGRAMFILES', 'PROGRAMFILES(X86)', 'LOCALAPPDATA'];

export const NO_BROWSER = 'No Chrome or Chromium was found';
export const BROWSER_FAILED = 'The browser did not start';
export const BROWSER_REMEDY = 'Install Chrome or Chromium, or set CHROME_PATH to its program.';

/** CHROME_PATH, where it is set, is the only place looked at. */
export function findBrowser(env: NodeJS.ProcessEnv): string | null {
  const onWindows = WINDOWS_FOLDERS.flatMap((name) => variableIn(env, name) ?? []).map((folder) =>
    join(folder, 'Google/Chrome/Application/chrome.exe'),
  );
  const places = env.CHROME_PATH ? [env.CHROME_PATH] : [...ON_PATH, ...ON_A_MAC, ...onWindows];
  return places.map((place) => findProgram(place, env)).find(Boolean) ?? null;
}
