// What agents are told of the app, and what they may do with it.
import type { Permission } from '../../../agents/types.js';
import { listSome } from '../../../loop/format.js';
import type { Settings } from '../../../settings/table.js';
import { fenced, type Section } from '../../agent/prompt-text.js';
import type { PhaseContext } from '../../store/phase-state.js';
import { appArguments, lookCommand, pathArguments } from './program.js';

export const permissionIn = (settings: Settings): Permission => (settings.dangerous ? 'all' : settings.permission);

export const mayStartApp = (permission: Permission): boolean => permission === 'develop' || permission === 'all';

/** Its program need not be one that `develop` knows. */
export const appCommandsFor = ({ state }: PhaseContext, permission: Permission): string[] =>
  state.app && mayStartApp(permission) ? [state.app.command] : [];

const MAY_LOOK =
  'You may read anything, run the checks, and start the app and a headless browser. Change no file of the project: ' +
  'whatever you change is undone.';

/** For a reviewer or an auditor. They only read, unless there is an app to look at and the builder may start it. */
export function onlookersRights({ run, state }: PhaseContext): { permission: Permission; mayDo?: string } {
  const permission = permissionIn(run.settings());
  return state.app && mayStartApp(permission) ? { permission, mayDo: MAY_LOOK } : { permission: 'read' };
}

export const HOW_TO_DRIVE = fenced(`#!/usr/bin/env node
const { withPage } = await import(process.env.RALPH_BROWSER);
await withPage('/', async (page) => {
  await page.getByLabel('Name').fill('Ada');
  await page.getByRole('button', { name: 'Save' }).click();
  await page.getByText('Ada').first().waitFor();
});`);

export function appSection({ run, state }: PhaseContext): Section {
  const { app } = state;
  if (!app) return ['The app', null];
  const tried =
    `The runner starts it with \`${app.command}\`, expects it to serve HTTP on the port in PORT, and loads ` +
    `${listSome(app.paths, 20)} at phone and desktop width. A new crash, uncaught error or failed request sends the work back.`;
  const look = [
    'This does the same for you, prints the errors and what the page holds, and ends the app:',
    fenced(lookCommand([...appArguments(app), ...pathArguments(app)])),
    'Loading a page does not try what it does. To click and type, add `--run FILE`, with an executable .mjs file like ' +
      'this one in your temporary folder. `page` is that of Playwright:',
    HOW_TO_DRIVE,
    'Files that you leave in the folder $RALPH_ARTIFACTS are shown to the person who runs this loop.',
  ];
  return ['The app', [tried, ...(mayStartApp(permissionIn(run.settings())) ? look : [])].join('\n\n')];
}
