// Reads the app's start command from the settings or AGENTS.md, and adds the planner's App section to that file.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { MOST_APP_PATHS } from '../../loop/app-path.js';
import type { Settings } from '../../settings/table.js';
import { appSectionIn, GUIDE_FILE, type AppSection } from '../../tasks/app-section.js';
import { textIfAny } from '../../tasks/project-files.js';
import type { App } from '../store/app.js';
import { filesIn } from './project-files.js';

const guideIn = (dir: string): string => textIfAny(filesIn(dir), GUIDE_FILE);

export const appSectionOf = (dir: string): AppSection | null => appSectionIn(guideIn(dir));

/** `--app none` turns off one that AGENTS.md names. */
export function findApp(dirs: string[], settings: Settings): App | null {
  const given = settings.app?.trim();
  const section = given ? null : dirs.map(appSectionOf).find(Boolean);
  const command = given || section?.command;
  if (!command || command === 'none') return null;
  const paths = [settings['app-path'], section?.paths ?? []].find((each) => each.length > 0) ?? ['/'];
  return { command, paths: [...new Set(paths)].slice(0, MOST_APP_PATHS), firstVisit: null, lastVisit: null };
}

/** Only ever adds to the file, and nothing if it names an app already. */
export function addAppSection(dir: string, section: string): void {
  const text = guideIn(dir);
  if (appSectionIn(text)) return;
  const added = `${text === '' ? '' : text.endsWith('\n') ? '\n' : '\n\n'}${section}\n`;
  appendFileSync(join(dir, GUIDE_FILE), added.replace(/\r?\n/g, text.includes('\r\n') ? '\r\n' : '\n'));
}
